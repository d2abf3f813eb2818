"""Finds small places that are hotter than the equipment around them."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.boxes import Box, Size

Field = NDArray[np.floating]
Mask = NDArray[np.uint8]

WORKING_SIDE = 384  # the lengths below are in pixels at this size
SMOOTHING = 1.0
REACH = 14  # of a spot's surroundings
SURROUND_PERCENTILE = 85  # high, so that the sky behind a conductor does not count
FIRST_DEPTH, LEAST_DEPTH = 0.08, 0.02  # of a spot's edge below its peak, as shares of the picture's span
BURNT, BURNT_GAIN, BURNT_SPREAD = 0.97, 1.0, 8
MAX_PEAKS = 30
MAX_SPOTS = 10


@dataclass(frozen=True, slots=True)
class HotSpot:
    box: Box
    strength: float  # it ranks the spots of one picture


def hot_spots(levels: Field, size: Size, least_rise: float) -> list[HotSpot]:
    """The strongest first, with boxes in a picture of `size`."""
    factor = WORKING_SIDE / max(levels.shape)
    working = [max(round(side * factor), 1) for side in levels.shape[::-1]]
    field = cv2.resize(levels, working, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR)
    field = cv2.GaussianBlur(field, (0, 0), SMOOTHING)
    cold = float(np.percentile(field, 5))
    span = float(field.max()) - cold
    if span < least_rise:
        return []
    spots = []
    for box, peak, rise in _peaks(_unburnt((field - cold) / span)):
        if rise * span >= least_rise:
            x0, y0, x1, y1 = (np.array(box) * np.tile(np.divide(size, working), 2)).tolist()
            # Anything stands out against the sky, so being hot counts for more than standing out.
            spots.append(HotSpot((x0, y0, x1, y1), peak**2 * rise**0.5))
    return sorted(spots, key=lambda spot: -spot.strength)[:MAX_SPOTS]


def _unburnt(field: Field) -> Field:
    """Where the palette has run out, the heat is taken to go on rising. The thickest place is the hottest."""
    burnt = (field > BURNT).astype(np.float32)
    if np.median(field[burnt > 0]) < (1 + BURNT) / 2:  # a rounded top, not a flat one
        return field
    return field + BURNT_GAIN * cv2.GaussianBlur(burnt, (0, 0), BURNT_SPREAD, borderType=cv2.BORDER_CONSTANT)


def _peaks(field: Field) -> Iterator[tuple[Box, float, float]]:
    """Each with its box, level and rise. A spot ends halfway down from its peak to its surroundings."""
    left = np.where(field >= cv2.dilate(field, np.ones((7, 7))), field, 0)
    typical = max(float(np.median(field[::4, ::4])), 0)
    for _ in range(MAX_PEAKS):
        _, peak, _, at = cv2.minMaxLoc(left)
        if peak <= typical:
            return
        depth = FIRST_DEPTH
        for _ in range(3):
            inside, box = _flooded(field, (at[0], at[1]), depth)
            near = cv2.dilate(inside, np.ones((2 * REACH + 1,) * 2))
            around = field[near > inside]
            rise = peak - float(np.percentile(around, SURROUND_PERCENTILE)) if around.size else 0
            depth = max(rise / 2, LEAST_DEPTH)
        if field[inside > 0].max() > peak:  # the shoulder of a hotter one
            left[inside > 0] = 0
        else:
            left[near > 0] = 0
            yield box, peak, rise


def _flooded(field: Field, at: tuple[int, int], depth: float) -> tuple[Mask, Box]:
    """All that hangs together with `at`, and is at most `depth` colder."""
    mask = np.zeros((field.shape[0] + 2, field.shape[1] + 2), np.uint8)
    flags = 8 | cv2.FLOODFILL_FIXED_RANGE | cv2.FLOODFILL_MASK_ONLY
    x, y, width, height = cv2.floodFill(field, mask, at, (0,), (depth,), (np.inf,), flags)[3]
    return mask[1:-1, 1:-1], (x, y, x + width, y + height)
