"""When a hot part deserves an alarm, and when no longer. Pure logic, with time passed in."""

from collections.abc import Mapping
from math import inf

from daemon.config.thermal import Limits
from daemon.thermal.grading import Graded

MIN_FRAMES = 3


class Finding:
    """Of one part, in all its phases."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._hot: bool | None = None
        self._since = 0.0
        self._frames = 0

    def judge(self, at: float, phases: Mapping[str, Graded], *, lacks_ambient: bool = False) -> bool | None:
        """True once it has been hot for long enough, False once it has been cool as long, and else None."""
        excess_k = max(map(self._excess_k, phases.values()))
        # Without the ambient that it should have, it may only seem to have cooled.
        cool = excess_k <= -self._limits.hysteresis_k and not lacks_ambient
        hot = True if excess_k > 0 else False if cool else None
        if hot != self._hot or not self._frames:
            self._hot, self._since, self._frames = hot, at, 0
        self._frames += 1
        return hot if self._frames >= MIN_FRAMES and at - self._since >= self._limits.persist_s else None

    def hottest(self, phases: Mapping[str, Graded]) -> str:
        return max(phases, key=lambda phase: self._excess_k(phases[phase]))

    def _excess_k(self, one: Graded) -> float:
        limits = self._limits
        pairs = (
            (one.over_phases_k, limits.over_phases_k),
            (one.over_ambient_k, limits.over_ambient_k),
            (one.max_c, limits.max_c),
        )
        return max(
            (value - limit for value, limit in pairs if value is not None and limit is not None), default=-inf
        )


def sentence(noun: str, phase: str, one: Graded) -> str:
    """Such as "pole B is 22 K above the others and 31 K above ambient, at 51 °C"."""
    rises = [
        f"{rise_k:.0f} K above {what}"
        for rise_k, what in ((one.over_phases_k, "the others"), (one.over_ambient_k, "ambient"))
        if rise_k is not None and rise_k >= 1
    ]
    return f"{noun} {phase} is {' and '.join(rises)}{', ' if rises else ''}at {one.max_c:.0f} °C"
