"""Tells whether a camera still shows the view in which its regions were drawn."""

from detectors.view.check import Match, View

__all__ = ["Match", "View"]
