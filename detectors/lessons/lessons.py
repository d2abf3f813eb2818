"""The lessons of one region."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from detectors.lessons.example import OPPOSITE, Example
from detectors.runtime.crops import Grey
from detectors.runtime.reading import Reading

MIN_CONTRAST = 3.0  # grey levels
MAX_CHANGE = 0.5  # in the crop's own contrast
TAUGHT_SCORE = 0.95


def _same(one: Grey, other: Grey) -> bool:
    first, second = ((crop - crop.mean()) / (crop.std() + MIN_CONTRAST) for crop in (one, other))
    return bool(cv2.blur(np.abs(first - second), (7, 7)).max() < MAX_CHANGE)


class Lessons:
    def __init__(self, examples: Sequence[Example], earthing: bool = False) -> None:
        self._examples = list(examples)

    def adapt(self, crop: Grey, reading: Reading) -> Reading:
        for example in self._examples:
            if example.position != reading.position and _same(example.crop, crop):
                scores = {name: score * (1 - TAUGHT_SCORE) for name, score in reading.scores.items()}
                scores[example.position] += TAUGHT_SCORE
                return replace(reading, position=example.position, scores=scores)
        return reading

    def objection(self, new: Sequence[Example]) -> str | None:
        for example in new:
            opposite = OPPOSITE[example.position]
            if example.crop.std() < MIN_CONTRAST:
                return "the region is covered, dark or blank; teach it when the switch can be seen"
            if example.reading.position == opposite:
                return f"the switch plainly looks {opposite}; check its name, its position and the region"
            if any(old.position == opposite and _same(old.crop, example.crop) for old in self._examples):
                return f"it looks the same as an earlier lesson of {opposite}; undo that one if it was wrong"
        return None
