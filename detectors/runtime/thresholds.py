"""Turns the reader's scores into an answer."""

from collections.abc import Mapping
from dataclasses import dataclass

from detectors.runtime.reading import Verdict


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
