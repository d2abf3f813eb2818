"""Where events and figures go."""
