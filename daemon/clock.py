"""Timers run on the monotonic clock. The wall clock only stamps, and is checked here."""

import ctypes
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

STEP_S = 2.0
DOUBT_AFTER_STEP_S = 60.0
SYNC_GRACE_S = 300.0  # NTP needs a while after a boot
EARLIEST = datetime(2026, 1, 1, tzinfo=UTC)
TIME_ERROR = 5  # from adjtimex(2): the clock is not synchronised
TIMEX_BYTES = 512  # more than any platform's struct timex; all zeros asks without setting


@dataclass(frozen=True, slots=True)
class Moment:
    """One instant on both clocks."""

    now: float
    wall: datetime

    @classmethod
    def present(cls) -> "Moment":
        return cls(time.monotonic(), datetime.now(UTC))

    def stamp(self, at: float) -> datetime:
        return self.wall + timedelta(seconds=at - self.now)

    def at(self, stamp: datetime) -> float:
        return self.now + (stamp - self.wall).total_seconds()


def kernel_is_synchronised() -> bool:
    state: int = ctypes.CDLL(None).adjtimex(ctypes.create_string_buffer(TIMEX_BYTES))
    return 0 <= state < TIME_ERROR


class ClockCheck:
    def __init__(self, start: Moment) -> None:
        self._start = self._last = start
        self._stepped: tuple[float, float] | None = None  # when, and by how much

    def trouble(self, moment: Moment, synchronised: bool) -> str | bool | None:
        """What is wrong; False if nothing is; None if it is too early to say."""
        step_s = (moment.wall - self._last.stamp(moment.now)).total_seconds()
        self._last = moment
        if abs(step_s) > STEP_S:
            self._stepped = (moment.now, step_s)
        if moment.wall < EARLIEST:
            return f"the clock says that it is {moment.wall.year}"
        if self._stepped and moment.now - self._stepped[0] < DOUBT_AFTER_STEP_S:
            return f"the clock stepped by {self._stepped[1]:+.0f} s"
        if synchronised:
            return False
        return "the clock is not synchronised" if moment.now - self._start.now > SYNC_GRACE_S else None
