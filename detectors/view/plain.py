"""Views with next to nothing outside their regions, such as switches against the sky."""

from collections.abc import Sequence

import cv2
import numpy as np

from detectors.runtime.crops import Region
from detectors.view.glance import Glance
from detectors.view.grid import WIDTH, Mask, scenery
from detectors.view.pose import Pose

MAX_EDGES = 0.08  # share of the scenery
MIN_SCENERY = 0.05  # share of the picture; with less, any picture at all would pass for this one
MAX_STRAY_CELLS = 12
VISITOR_WIDTH = WIDTH // 3
FAINT = 0.5  # an edge that has only faded to this strength has not gone


class Backdrop:
    """The edges of the first look. If they are few, their very absence marks the view."""

    def __init__(self, glance: Glance) -> None:
        self._edges = glance.edges()
        self._traces = _spread(glance.edges(FAINT))

    def is_plain(self, ignore: Sequence[Region]) -> bool:
        mask = scenery(ignore)
        return bool(np.count_nonzero(self._edges & mask) <= MAX_EDGES * np.count_nonzero(mask))

    def stands(self, glance: Glance, pose: Pose, ignore: Sequence[Region], *, visited: bool) -> bool:
        """Whether the regions are still filled, and no edge has come or gone around them.

        `visited` excuses one stretch of the picture, as wide as a vehicle.
        """
        if ignore and not glance.shows([pose.place(region) for region in ignore]):
            return False
        mask = scenery(ignore) & _pull_back(pose, scenery())
        if mask.mean() < MIN_SCENERY:
            return False
        come = _pull_back(pose, glance.edges()) & ~self._traces
        gone = self._edges & ~_spread(_pull_back(pose, glance.edges(FAINT)))
        strays = ((come | gone) & mask).sum(axis=0)
        excused = np.convolve(strays, np.ones(VISITOR_WIDTH)).max() if visited else 0
        return bool(strays.sum() - excused <= MAX_STRAY_CELLS)


def _spread(mask: Mask) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8))) > 0


def _pull_back(pose: Pose, mask: Mask) -> Mask:
    return pose.pull_back(mask.astype(np.float32)) >= 0.5
