"""Makes one detection of all the candidate boxes around one thing."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from detectors.runtime.detection import Detection, position_of

Floats = NDArray[np.floating]

MAX_DETECTIONS = 100
LEAST_VOTE = 0.1  # a weaker candidate has no say in a stronger one's box or label
INSIDE = 0.8  # with this share of its area in a switch's box, a box shows a part of that switch


def areas(boxes: Floats) -> Floats:
    return np.asarray((boxes[..., 2:] - boxes[..., :2]).clip(0).prod(-1))


def shared_areas(one: Floats, other: Floats) -> Floats:
    low, high = np.maximum(one[..., :2], other[..., :2]), np.minimum(one[..., 2:], other[..., 2:])
    return np.asarray((high - low).clip(0).prod(-1))


def ious(one: Floats, other: Floats) -> Floats:
    shared = shared_areas(one, other)
    return np.asarray(shared / (areas(one) + areas(other) - shared + 1e-9))


class Merger:
    """Labels that end in the same position pool their scores, so that doubt of the type hides no pole."""

    def __init__(self, classes: Sequence[str], overlap: float) -> None:
        self._classes, self._overlap = classes, overlap
        pools = [position_of(label) or label for label in classes]
        self._members = np.array(
            [[pool == name for name in sorted(set(pools))] for pool in pools], np.float32
        )
        self._switches = all(map(position_of, classes))

    def merge(self, boxes: Floats, scores: Floats, min_score: float) -> list[Detection]:
        pooled = (scores @ self._members).clip(max=1)
        best = pooled.max(axis=1)
        left = np.flatnonzero((best >= min(min_score, LEAST_VOTE)) & (areas(boxes) >= 1))
        left = left[np.argsort(-best[left], kind="stable")]
        found: list[Detection] = []
        while len(left) and best[left[0]] >= min_score and len(found) < MAX_DETECTIONS:
            first, others = boxes[left[0]], boxes[left]
            same = ious(first, others) >= self._overlap
            same[0] = True
            voters = left[same & (best[left] >= min(best[left[0]], LEAST_VOTE))]
            pool = pooled[left[0]].argmax()
            label = self._classes[(scores[voters].sum(axis=0) * self._members[:, pool]).argmax()]
            x0, y0, x1, y1 = np.average(boxes[voters], axis=0, weights=best[voters] ** 2 + 1e-9).tolist()
            found.append(Detection(label, float(best[left[0]]), (x0, y0, x1, y1)))
            if self._switches:
                same |= shared_areas(first, others) >= INSIDE * areas(others)
            left = left[~same]
        return found
