"""The equipment that a fixed thermal camera has found. A piece keeps its name and its place for good."""

import logging
from collections.abc import Sequence

from daemon.config.thermal_plan import ThermalPlan
from daemon.found_regions import Found, load_found, store_found
from detectors.runtime.boxes import Box, area, shared_area
from detectors.runtime.detection import Detection

log = logging.getLogger(__name__)

LOOKS_TO_ADOPT = 3
MAX_PIECES = 24
SAME_PLACE = 0.5  # of the smaller box


class Roster:
    def __init__(self, plan: ThermalPlan) -> None:
        self._plan = plan
        self._found = load_found(plan.roster_file) if plan.roster_file else {}
        self._recent: list[Sequence[Detection]] = []

    @property
    def parts(self) -> Found:
        """Those found, and those of the settings."""
        return self._found | {name: part.phases for name, part in self._plan.thermal.parts.items()}

    def see(self, found: Sequence[Detection]) -> None:
        """Takes one look's boxes, in fractions of the frame, and adopts those that the last looks shared."""
        assert self._plan.roster_file
        self._recent = [*self._recent, found][-LOOKS_TO_ADOPT:]
        if len(self._recent) < LOOKS_TO_ADOPT:
            return
        for one in sorted(found, key=lambda one: one.box):
            places = [box for phases in self._found.values() for box in phases.values()]
            steady = all(
                any(other.label == one.label and _same_place(one.box, other.box) for other in look)
                for look in self._recent
            )
            if steady and len(places) < MAX_PIECES and not any(_same_place(one.box, box) for box in places):
                phases = self._found.setdefault(f"{self._plan.name}-{one.label}", {})
                phases[str(len(phases) + 1)] = one.box
                log.info("found %s %d at %s", one.label, len(phases), [round(edge, 3) for edge in one.box])
                store_found(self._plan.roster_file, self._found)


def _same_place(one: Box, other: Box) -> bool:
    return shared_area(one, other) > SAME_PLACE * min(area(one), area(other))
