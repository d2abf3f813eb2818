"""Infrared pictures: their temperatures, their palettes and their hot spots."""
