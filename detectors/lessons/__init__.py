"""Adapts the reading of one region to pictures whose position an engineer has stated."""

from detectors.lessons.example import Example
from detectors.lessons.lessons import Lessons

__all__ = ["Example", "Lessons"]
