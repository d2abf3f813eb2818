"""Measures the worst local difference between a crop and a taught one.

Most of a region is the same in every position, so an average would hide a thin blade.
"""

from math import inf

import cv2
import numpy as np

from detectors.lessons.alignment import BACKWARDS, Warp
from detectors.lessons.sketch import Field, Sketch, edges, energy

PATCH = (5, 5)  # cells: about a blade's tip
PLAIN_ENERGY = 0.5  # keeps noise on a plain patch from counting as change
# Shadows and foliage count for less away from the blade. They still count, as the reader may miss a blade.
OFF_BLADE = 0.55
FAINTEST_BLADE = 0.01  # where the reader sees no blade at all, every cell counts in full
MIN_OVERLAP = 0.65  # of the taught crop


def change(warp: Warp, seen: Sketch, taught: Sketch) -> float:
    """0 for the same edges, and about 1 where a blade's edges came or went."""
    inner = np.zeros_like(taught.shades)
    inner[1:-1, 1:-1] = 1  # a slope on the border is a guess
    shades, blade, inside = (
        cv2.warpAffine(field, warp, taught.size, None, BACKWARDS, cv2.BORDER_REPLICATE)
        for field in (seen.shades, seen.blade, inner)
    )
    shared = inner * (inside > 0.5)
    if cv2.mean(shared)[0] < MIN_OVERLAP:
        return inf
    found = edges(np.asarray(shades))
    differing = cv2.blur(energy(found - taught.edges) * shared, PATCH)
    present = cv2.blur((energy(found) + energy(taught.edges)) * shared, PATCH)
    return float((differing / (present + PLAIN_ENERGY) * _weights(np.maximum(blade, taught.blade))).max())


def _weights(blade: Field) -> Field:
    blade = blade + FAINTEST_BLADE
    return np.asarray(OFF_BLADE + (1 - OFF_BLADE) / blade.max() * blade)
