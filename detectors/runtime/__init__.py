"""What runs a trained model. Needs no torch."""
