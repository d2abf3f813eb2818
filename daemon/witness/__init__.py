"""The camera as a second witness: auxiliary contacts, confirmations, and point-to-point tests."""
