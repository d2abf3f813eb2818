"""The cheap look that every frame gets: a thumbnail, its edges, and whether it shows anything."""

from collections.abc import Sequence

import cv2
import numpy as np

from detectors.runtime.boxes import Region
from detectors.runtime.crops import Grey
from detectors.view.grid import HEIGHT, WIDTH, Mask, cells, inner

THUMBNAIL_SCALE = 2  # pixels to a cell

# An edge stands out from its surroundings by several times the noise, within these grey levels.
EDGE_OVER_NOISE = 6
EDGE_LEVELS = (5, 14)
MIN_EDGES = 0.003  # share of the picture
MIN_REGION_EDGES = 0.03  # share of a region
MIN_FILLED = 0.5  # share of the regions

DARK_LEVEL, DAZZLED_LEVEL = 35, 230  # inside limited-range luma, which ends at 16 and 235
MAX_UNLIT = 0.85  # share of the picture that is dark or dazzled
MIN_EDGES_UNLIT = 0.07  # a few glints, or the edge of a lamp's glare, give less

_INNER = inner()


class Glance:
    """One frame, reduced."""

    def __init__(self, picture: Grey) -> None:
        # Averaging every pixel would cost more than all the rest, so only some are sampled.
        sampled = cv2.resize(picture, (2 * THUMBNAIL_SCALE * WIDTH, 2 * THUMBNAIL_SCALE * HEIGHT))
        self.thumbnail = _halve(np.asarray(sampled))
        self.coarse = _halve(self.thumbnail)
        self._relief = np.asarray(cv2.absdiff(self.coarse, cv2.blur(self.coarse, (5, 5))), np.uint8)
        noise = _median(self._relief)
        self.edge_level = float(np.clip(EDGE_OVER_NOISE * noise, *EDGE_LEVELS))

    def edges(self, strength: float = 1) -> Mask:
        return self._relief > strength * self.edge_level

    def filled(self, regions: Sequence[Region]) -> float:
        """The share of the regions in which there is something to see."""
        edges = self.edges()
        count = sum(bool(edges[cells(region)].mean() >= MIN_REGION_EDGES) for region in regions)
        return count / len(regions) if regions else 0

    def readable(self, regions: Sequence[Region]) -> bool:
        """False for a dark, dazzled or covered camera."""
        levels = self.coarse[_INNER]
        unlit = max(np.count_nonzero(levels < DARK_LEVEL), np.count_nonzero(levels > DAZZLED_LEVEL))
        needed = MIN_EDGES_UNLIT if unlit > MAX_UNLIT * levels.size else MIN_EDGES
        edges = np.count_nonzero(self.edges() & _INNER)
        return bool(edges >= needed * levels.size) or self.filled(regions) >= MIN_FILLED


def _halve(picture: Grey) -> Grey:
    return np.asarray(cv2.resize(picture, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))


def _median(levels: Grey) -> float:
    """Interpolated between grey levels, as the noise left in a cell is often below one."""
    below = np.cumsum(np.bincount(levels.ravel()))
    return float(np.interp(levels.size / 2, below, np.arange(below.size) + 0.5))
