"""The HTTP side: health, metrics, the API and the console."""
