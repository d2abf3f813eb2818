"""The service: cameras in, events out."""
