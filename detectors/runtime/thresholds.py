"""Turns the reader's scores into an answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from detectors.runtime.reading import Verdict

# Whatever hides a closed blade looks like a gap. So "open" needs up to this much more score where the
# network cannot also show the blade, which is between these two clarities.
UNSEEN_BLADE = 0.25
VAGUE, CLEAR = 0.25, 0.55


def support(scores: Mapping[str, float], clarity: float) -> dict[str, float]:
    """The scores as the thresholds take them. Any sign of a closed or hidden pole counts twice."""
    unseen = min(max((CLEAR - clarity) / (CLEAR - VAGUE), 0), 1)
    against = scores["closed"] + scores["no_switch"] + UNSEEN_BLADE * unseen
    return {**scores, "open": scores["open"] - against}


@dataclass(frozen=True, slots=True)
class Thresholds:
    """The least score at which each position is given. None is under 0.5, so at most one is reached."""

    open: float = 0.9
    closed: float = 0.8
    intermediate: float = 0.6

    def verdict(self, scores: Mapping[str, float], earthing: bool = False) -> Verdict:
        if scores["open"] >= self.open:
            return "open"
        # A false "closed" is an earthing switch's dangerous error.
        if scores["closed"] >= (max(self.open, self.closed) if earthing else self.closed):
            return "closed"
        return "intermediate" if scores["intermediate"] >= self.intermediate else "unknown"
