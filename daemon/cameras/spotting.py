"""What a worker makes of EMB-YOLO's boxes: a reading of a known pole, and switches that are new."""

from collections import deque
from collections.abc import Sequence
from math import inf
from typing import Protocol

import numpy as np

from daemon.survey import SAME_POLE, Proposal, propose
from detectors.runtime.boxes import Region, Size, in_pixels, overlap
from detectors.runtime.crops import Grey
from detectors.runtime.detection import Detection
from detectors.runtime.reading import Reading, Verdict

TRAVELS: dict[Verdict, float] = {"closed": 0.0, "intermediate": 0.5, "open": 1.0}
SCOUTED_FRAMES, SCOUT_STEP_S = 3, 0.9
NO_MAP = np.zeros(0, np.float16)


class Finds(Protocol):
    """EMB-YOLO, in this process or in the shared detector."""

    name: str
    sha256: str

    def find(self, pictures: Sequence[Grey]) -> list[list[Detection]]: ...


def reading_at(region: Region, found: Sequence[Detection], size: Size) -> Reading:
    """With no box on the region, or boxes that disagree, it is unknown."""
    box = in_pixels(region, size)
    here = [one for one in found if overlap(one.box, box) >= SAME_POLE]
    for position, travel in TRAVELS.items():
        if {one.position for one in here} == {position}:
            return Reading(position, {position: max(one.score for one in here)}, travel, NO_MAP, NO_MAP)
    return Reading("unknown", {}, 0.0, NO_MAP, NO_MAP)


class Scout:
    """Proposes the poles that keep showing outside the known regions."""

    def __init__(self) -> None:
        self._recent: deque[Sequence[Detection]] = deque(maxlen=SCOUTED_FRAMES)
        self._looked_at = -inf

    def due(self, at: float) -> bool:
        return at - self._looked_at >= SCOUT_STEP_S

    def see(
        self, at: float, found: Sequence[Detection], size: Size, known: Sequence[Region]
    ) -> list[Proposal]:
        self._looked_at = at
        self._recent.append(found)
        if len(self._recent) < SCOUTED_FRAMES:
            return []
        proposals = propose(self._recent, size, known)
        self._recent.clear()
        return proposals
