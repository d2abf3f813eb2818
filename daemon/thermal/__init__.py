"""Thermal cameras: measuring, grading and alarms."""
