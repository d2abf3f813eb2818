"""Follows a scene from the last fully searched frame, at a fraction of a search's cost."""

from collections.abc import Sequence

import cv2
import numpy as np

from detectors.runtime.crops import Region
from detectors.view.glance import THUMBNAIL_SCALE, Glance
from detectors.view.grid import HEIGHT, WIDTH, scenery
from detectors.view.pose import Pose

MAX_CORNERS, MIN_CORNERS = 32, 12
CORNER_SPACING = 10  # cells, so that neither a caption nor one row of look-alikes supplies most of them
CORNER_QUALITY = 0.002
WINDOW = (11, 11)  # thumbnail pixels
TOLERANCE = 1.0  # thumbnail pixels
MIN_AGREEING = 0.75  # share of the corners

MAX_CHANGED = 0.02  # as a share of the cells that hold an edge

_MIDDLE = np.array([THUMBNAIL_SCALE * WIDTH - 1, THUMBNAIL_SCALE * HEIGHT - 1], np.float32) / 2


class Landmarks:
    def __init__(self, glance: Glance, ignore: Sequence[Region]) -> None:
        self._glance = glance
        self._scenery = scenery(ignore)
        edges = glance.edges() & self._scenery
        self._max_changed = MAX_CHANGED * np.count_nonzero(edges)
        corners = cv2.goodFeaturesToTrack(
            glance.coarse, MAX_CORNERS, CORNER_QUALITY, CORNER_SPACING, mask=edges.view(np.uint8)
        )
        self._corners = np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)
        self._corners = (self._corners + 0.5) * THUMBNAIL_SCALE - 0.5

    def unchanged(self, glance: Glance) -> bool:
        """Whether the scenery is as it was, but for noise. Without any, that would prove nothing."""
        changed = np.asarray(cv2.absdiff(glance.coarse, self._glance.coarse)) > self._glance.edge_level
        return bool(np.count_nonzero(changed & self._scenery) < self._max_changed)

    def follow(self, glance: Glance) -> Pose | None:
        """How the scene has moved since, if most of its corners agree."""
        if self.unchanged(glance):
            return Pose()
        if len(self._corners) < MIN_CORNERS:
            return None
        moved, tracked, _ = cv2.calcOpticalFlowPyrLK(
            self._glance.thumbnail,
            glance.thumbnail,
            self._corners,
            np.empty_like(self._corners),
            winSize=WINDOW,
            maxLevel=2,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        )
        kept = tracked.ravel() == 1
        needed = MIN_AGREEING * len(self._corners)
        if kept.sum() < needed:
            return None
        matrix, agreeing = cv2.estimateAffinePartial2D(
            self._corners[kept] - _MIDDLE, moved[kept] - _MIDDLE, ransacReprojThreshold=TOLERANCE, maxIters=30
        )
        if agreeing.sum() < needed:
            return None
        return Pose(complex(*matrix[:, 0]), complex(*matrix[:, 2]) / THUMBNAIL_SCALE)
