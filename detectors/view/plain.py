"""Views with next to nothing outside their regions, such as switches against the sky."""

from collections.abc import Sequence

import cv2
import numpy as np

from detectors.runtime.boxes import Region
from detectors.view.glance import MIN_FILLED, Glance
from detectors.view.grid import WIDTH, Mask, scenery
from detectors.view.look import Look
from detectors.view.outline import Outline, whiten
from detectors.view.pose import Pose
from detectors.view.search import Search

MAX_EDGES = 0.3  # share of the scenery
MIN_SCENERY = 0.05  # share of the picture; with less, any picture at all would pass for this one
FAINT = 0.5  # an edge that has only faded to this strength has not gone

# Strays are the cells of the scenery where an edge has come or gone.
MAX_STRAYS = 12
VEHICLE_WIDTH = WIDTH // 3
MAX_WEATHER = 0.1  # share of the scenery in which clouds and shadows may add edges


class Backdrop:
    """The edges of the first look. If they are few, their very absence marks the view."""

    def __init__(self, look: Look) -> None:
        glance = Glance(look.picture())
        self._look = look
        self._edges = glance.edges()
        self._traces = _spread(glance.edges(FAINT))

    def find(self, glance: Glance, search: Search, held: Pose, regions: Sequence[Region]) -> Pose | None:
        """Where a picture lies whose scenery was too little to fit. None if it is another view."""
        mask = scenery(regions)
        if np.count_nonzero(self._edges & mask) > MAX_EDGES * np.count_nonzero(mask):
            return None
        # The regions' content can stand in for scenery, for as long as it stays the same.
        poles = search.slide(self._poles(regions), held)
        if poles.clear and poles.pose.can_follow(regions) and _filled(glance, poles.pose, regions) == 1:
            come, gone = self._strays(glance, poles.pose, regions)
            if come.sum() <= MAX_WEATHER * mask.sum() and gone.sum() <= MAX_STRAYS:
                return poles.pose
        if mask.mean() < MIN_SCENERY:
            return None
        for pose in (held, Pose()):
            strays = np.logical_or(*self._strays(glance, pose, regions))
            filled = _filled(glance, pose, regions)
            if strays.sum() <= MAX_STRAYS and (filled >= MIN_FILLED or not regions):
                return pose
            vehicle = np.convolve(strays.sum(axis=0), np.ones(VEHICLE_WIDTH)).max()
            if strays.sum() - vehicle <= MAX_STRAYS and filled == 1 and not poles.clear:
                return pose
        return None

    def _poles(self, regions: Sequence[Region]) -> Outline:
        return whiten(self._look.outline(), scenery() & ~scenery(regions))

    def _strays(self, glance: Glance, pose: Pose, regions: Sequence[Region]) -> tuple[Mask, Mask]:
        come = _pull_back(pose, glance.edges()) & ~self._traces
        gone = self._edges & ~_spread(_pull_back(pose, glance.edges(FAINT)))
        seen = scenery(regions) & _pull_back(pose, scenery())
        return come & seen, gone & seen


def _filled(glance: Glance, pose: Pose, regions: Sequence[Region]) -> float:
    return glance.filled([pose.place(region) for region in regions])


def _spread(mask: Mask) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((3, 3), np.uint8))) > 0


def _pull_back(pose: Pose, mask: Mask) -> Mask:
    return pose.pull_back(mask.astype(np.float32)) >= 0.5
