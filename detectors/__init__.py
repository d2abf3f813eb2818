"""Pictures in, readings out. Knows nothing of cameras, MQTT or SQL."""
