"""Alarms after ISA-18.2. Pure logic, with time passed in."""
