"""The control centre's collector: many sites from MQTT into one history."""
