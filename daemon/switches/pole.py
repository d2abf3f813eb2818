"""Debounces one pole."""

from dataclasses import dataclass
from math import inf

from daemon.config.settings import Timers
from daemon.switches.terms import ENDS, Position, Reason, Sighting

CONFIRMING_FRAMES = 3
SLACK_S = 0.01  # frame times are rounded, so five steps of 0.2 s can fall just short of a second
NEVER = -inf


@dataclass(slots=True)
class Run:
    """Frames that agree on something."""

    first_at: float
    last_at: float = NEVER
    frames: int = 0
    confidence: float = 1.0

    def add(self, sighting: Sighting) -> None:
        self.last_at = sighting.at
        self.frames += 1
        self.confidence = min(self.confidence, sighting.confidence)

    def lasts(self, seconds: float) -> bool:
        return self.frames >= CONFIRMING_FRAMES and self.last_at - self.first_at >= seconds - SLACK_S


@dataclass(slots=True)
class Departure:
    """The frames since the blade was last confirmed that show it somewhere else."""

    run: Run
    started_at: float
    last_seen_at: float  # in the position that it left
    travel_seen: bool = False
    long_blind: bool = False
    short_blind: bool = False

    @property
    def unobserved(self) -> bool:
        # A few doubtful frames are usual in mid-travel, and hide nothing.
        return self.long_blind or (self.short_blind and not self.travel_seen)


class Pole:
    def __init__(self, timers: Timers, held: Position | None = None, seen_at: float = NEVER) -> None:
        """`held` and `seen_at` are what was known before a restart. They are not yet trusted."""
        self.timers = timers
        self.held = held  # where the blade was last confirmed at rest
        self.confirmed = False  # `held` has been confirmed since the start and since any blind spell
        self.confidence = 0.0
        self.rest_since = NEVER
        self.seen_at = seen_at  # the last readable frame
        self.trusted_at = NEVER  # the last readable frame while confirmed
        self.repeated_at = NEVER  # the last frame that was identical to a readable one
        self.off_end_at: float | None = None  # when it was first seen away from the end that it rested in
        self.departure: Departure | None = None
        self.arrival: Departure | None = None  # the departure that ended in `held`
        self.cause: Reason | None = None  # why it was last unreadable
        self.displaced = False  # its camera's view has moved
        self._latest_at = seen_at
        self._position: Position | None = None  # in the latest frame
        self._rest: Run | None = None
        self._moving_since: float | None = None
        self._moved_since: float | None = None
        self._restarted = True

    @property
    def at_rest(self) -> bool:
        return self.confirmed and self.departure is None

    @property
    def settled(self) -> bool:
        """The latest frames, too, show it still in the held position."""
        return self.at_rest and self._rest is not None and self._rest.lasts(self.timers.confirm_s)

    @property
    def travelling(self) -> bool:
        """It has been away for longer than a flicker, and is not yet at rest."""
        return self.departure is not None and self.departure.run.lasts(self.timers.confirm_s)

    @property
    def stalled(self) -> bool:
        between = self.at_rest and self.held is Position.INTERMEDIATE
        return between and self.seen_at - self.rest_since >= self.timers.stall_s - SLACK_S

    @property
    def overdue(self) -> bool:
        return self.off_end_at is not None and self.seen_at - self.off_end_at > self.timers.travel_timeout_s

    def sight_at(self, now: float) -> float:
        """The time from which its age counts. Repeats stand in for a still scene, until it is frozen."""
        if self.confirmed and now - self.seen_at < self.timers.frozen_after_s:
            return max(self.trusted_at, self.repeated_at)
        return self.trusted_at

    def valid_until(self, now: float) -> float:
        longest_s = max(self.timers.frozen_after_s, self.timers.invalid_after_s)
        return min(self.sight_at(now) + self.timers.invalid_after_s, self.trusted_at + longest_s)

    def lose(self, cause: Reason) -> None:
        """There are no pictures, for a known cause."""
        self.cause = cause
        self._position = self._rest = self._moving_since = None

    def repeat(self, at: float) -> None:
        """A frame identical to the one before. It is no vote."""
        if self._position is not None:
            self.repeated_at = at
            self.cause = Reason.FROZEN

    def see(self, sighting: Sighting) -> None:
        if sighting.at <= self._latest_at:
            return
        self._latest_at = sighting.at
        self._follow_view(sighting)
        if sighting.position is None:
            self.lose(sighting.reason)
            return

        silence_s = sighting.at - max(self.seen_at, self.repeated_at)
        frozen = self.cause is Reason.FROZEN and sighting.at - self.seen_at >= self.timers.frozen_after_s
        blind = self._restarted or frozen or silence_s > self.timers.questionable_after_s
        if blind:
            self.confirmed = self._restarted = False
            self._rest = self._moving_since = None
        self._follow_departure(sighting, blind)
        self._follow_rest(sighting)
        self.seen_at = sighting.at
        if self.confirmed:
            self.trusted_at = sighting.at
            self.cause = None

    def _follow_view(self, sighting: Sighting) -> None:
        if sighting.position is not None or sighting.reason is not Reason.VIEW_MOVED:
            self._moved_since = None
            self.displaced &= sighting.position is None and sighting.reason is not Reason.UNREADABLE
        elif self._moved_since is None:
            self._moved_since = sighting.at
        elif sighting.at - self._moved_since >= self.timers.confirm_s - SLACK_S:
            self.displaced, self.confirmed, self.trusted_at = True, False, NEVER

    def _follow_departure(self, sighting: Sighting, blind: bool) -> None:
        if not sighting.moving:
            self._moving_since = None
        elif self._moving_since is None:
            self._moving_since = sighting.at

        between = sighting.position is Position.INTERMEDIATE
        if self.held is None:
            away = between
        else:
            away = sighting.position is not self.held or (between and sighting.moving)
        if away and self.departure is None:
            started_at = sighting.at if self._moving_since is None else self._moving_since
            self.departure = Departure(Run(sighting.at), started_at, self.seen_at)
        if departure := self.departure:
            departure.travel_seen |= between
            departure.long_blind |= blind
            departure.short_blind |= self._position is None
            if away:
                departure.run.add(sighting)
            if self.off_end_at is None or blind:  # time unseen is not known to be travel
                self.off_end_at = sighting.at

    def _follow_rest(self, sighting: Sighting) -> None:
        # A frame in which the blade has moved may yet be the first of its rest.
        if self._rest is None or sighting.moving or sighting.position is not self._position:
            self._rest = Run(sighting.at)
        self._position = sighting.position
        self._rest.add(sighting)
        if not self._rest.lasts(self.timers.confirm_s):
            return
        if sighting.position is not self.held or self.travelling or self.rest_since == NEVER:
            self.held, self.arrival = sighting.position, self.departure
            self.rest_since, self.confidence = self._rest.first_at, self._rest.confidence
        self.confirmed, self.departure = True, None
        if self.held in ENDS:
            self.off_end_at = None
