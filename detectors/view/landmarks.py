"""Follows a scene from the last fully searched frame, at a fraction of a search's cost."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.boxes import Region
from detectors.view.glance import THUMBNAIL_SCALE, Glance
from detectors.view.grid import HEIGHT, WIDTH, inner, scenery
from detectors.view.pose import STILL, Pose

MAX_CORNERS, MIN_CORNERS = 32, 12
CORNER_SPACING = 10  # cells, so that neither a caption nor one row of look-alikes supplies most of them
CORNER_QUALITY = 0.002
WINDOW = (11, 11)  # thumbnail pixels
TOLERANCE = 1.5  # thumbnail pixels
MIN_AGREEING = 0.65  # share of the corners

CHANGE = 0.75  # edge levels, which the noise of two softened frames does not reach
# Changed cells, as a share of the cells that hold an edge.
UNCHANGED, STIRRED = 0.02, 0.3

_MIDDLE = np.array([THUMBNAIL_SCALE * WIDTH - 1, THUMBNAIL_SCALE * HEIGHT - 1], np.float32) / 2


class Landmarks:
    def __init__(self, glance: Glance, ignore: Sequence[Region]) -> None:
        self._glance = glance
        edges = glance.edges() & inner(ignore)
        corners = cv2.goodFeaturesToTrack(
            glance.coarse, MAX_CORNERS, CORNER_QUALITY, CORNER_SPACING, mask=edges.view(np.uint8)
        )
        self._corners = np.zeros((0, 2), np.float32) if corners is None else corners.reshape(-1, 2)
        self._corners = (self._corners + 0.5) * THUMBNAIL_SCALE - 0.5
        # Scenery without corners would look the same after many a turn, so the regions are watched too.
        self._watched = scenery(ignore if len(self._corners) >= MIN_CORNERS else ())
        self._edge_cells = np.count_nonzero(glance.edges() & self._watched)
        self._soft = _soften(glance)

    def follow(self, glance: Glance) -> Pose | None:
        """How the scene has moved since. None if that takes a search to tell."""
        soft = _soften(glance)
        if self._changed_cells(soft) < UNCHANGED * self._edge_cells:
            return Pose()
        move = self._track(glance)
        # The next bay has the same corners, so what lies between them has to agree as well.
        if move and self._changed_cells(move.pull_back(soft)) < STIRRED * self._edge_cells:
            return move
        return None

    def _changed_cells(self, soft: NDArray[np.float32]) -> int:
        changed = np.abs(soft - self._soft) > CHANGE * self._glance.edge_level
        return int(np.count_nonzero(changed & self._watched))

    def _track(self, glance: Glance) -> Pose | None:
        if len(self._corners) < MIN_CORNERS:
            return None
        moved, tracked, _ = cv2.calcOpticalFlowPyrLK(
            self._glance.thumbnail,
            glance.thumbnail,
            self._corners,
            np.empty_like(self._corners),
            winSize=WINDOW,
            maxLevel=3,
            criteria=(cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03),
        )
        kept = tracked.ravel() == 1
        needed = MIN_AGREEING * len(self._corners)
        if kept.sum() < needed:
            return None
        # Swaying branches would otherwise tug at the estimate for a still camera.
        if np.median(np.linalg.norm(moved - self._corners, axis=1)[kept]) < STILL * THUMBNAIL_SCALE:
            return Pose()
        matrix, agreeing = cv2.estimateAffinePartial2D(
            self._corners[kept] - _MIDDLE, moved[kept] - _MIDDLE, ransacReprojThreshold=TOLERANCE, maxIters=30
        )
        if agreeing.sum() < needed:
            return None
        return Pose(complex(*matrix[:, 0]), complex(*matrix[:, 2]) / THUMBNAIL_SCALE)


def _soften(glance: Glance) -> NDArray[np.float32]:
    """Blurred, so that a shift by part of a cell can be undone."""
    return np.asarray(cv2.GaussianBlur(glance.coarse, (3, 3), 0), np.float32)
