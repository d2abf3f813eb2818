"""Tells whether something in a region has moved since it last came to rest."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.crops import Grey

Levels = NDArray[np.float32]

MIN_STEP = 8.0  # grey levels; sensor noise and compression stay under it
CONTRAST_STEP = 0.3  # of the region's own contrast
MOVED_SHARE = 0.003  # of the region's pixels
RESTLESS_STEP = 5.0  # times a pixel's usual change
RESTLESS_RATE = 0.1


class Motion:
    """A pixel that always changes, such as a leaf's, needs a larger change to count."""

    def __init__(self) -> None:
        self._anchor: Levels | None = None
        self._previous: Levels | None = None
        self._restless: Levels = np.zeros((), np.float32)

    def moved(self, crop: Grey) -> bool:
        if self._anchor is None:
            return False
        change, contrast = _change(_smooth(crop), self._anchor)
        step = np.maximum(RESTLESS_STEP * self._restless, max(MIN_STEP, CONTRAST_STEP * contrast))
        return bool(np.count_nonzero(change > step) > MOVED_SHARE * change.size)

    def follow(self, crop: Grey, *, anchor: bool) -> None:
        """With `anchor`, later crops are compared with this one. Otherwise slow movement adds up."""
        levels = _smooth(crop)
        if self._previous is not None:
            change, _ = _change(levels, self._previous)
            self._restless = self._restless + np.float32(RESTLESS_RATE) * (change - self._restless)
        self._previous = levels
        if anchor or self._anchor is None:
            self._anchor = levels


def _smooth(crop: Grey) -> Levels:
    return np.asarray(cv2.pyrDown(crop), np.float32)


def _change(levels: Levels, earlier: Levels) -> tuple[Levels, float]:
    """The difference once brightness and contrast are matched, and that contrast."""
    (mean, spread), (was_mean, was_spread) = _moments(levels), _moments(earlier)
    return np.abs((levels - mean) * (was_spread / spread) + was_mean - earlier), was_spread


def _moments(levels: Levels) -> tuple[float, float]:
    mean, spread = cv2.meanStdDev(levels)
    return mean.item(), spread.item() + 1
