"""One switch's position and quality over time."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass

from daemon.config.settings import Timers
from daemon.switches.findings import Finding, find
from daemon.switches.pole import NEVER, Departure, Pole
from daemon.switches.terms import ENDS, Position, Quality, Reason


@dataclass(frozen=True, slots=True)
class PositionChange:
    position: Position
    previous: Position | None
    at: float  # the first frame at rest
    started_at: float | None  # the first frame in travel
    while_unobserved: bool
    last_seen_at: float | None  # in the previous position, if the change was unobserved
    poles: dict[str, Position | None]
    confidence: float


class Switch:
    def __init__(
        self, poles: Iterable[str], timers: Timers, position: Position | None = None, seen_at: float = NEVER
    ) -> None:
        """`position` and `seen_at` are what was known before a restart."""
        self.timers = timers
        self.poles = {name: Pole(timers, position if position in ENDS else None, seen_at) for name in poles}
        self.position = position
        self.quality = Quality.INVALID
        self.reason: Reason | None = Reason.STARTING
        self.in_service = True
        self.provisional = False  # nobody has accepted its regions
        self.partly_unseen = False
        self._seen_before_start = seen_at
        self._found: tuple[Position | None, ...] | None = None  # the poles when `position` last held
        self._departures: list[Departure] = []  # since then
        self._changes: deque[float] = deque(maxlen=timers.chatter_changes)

    @property
    def established(self) -> bool:
        """Its position has been confirmed since the start."""
        return self._found is not None

    @property
    def seen_at(self) -> float:
        """When every pole was last readable."""
        return min(pole.seen_at for pole in self.poles.values())

    def valid_until(self, now: float) -> float:
        return min(pole.valid_until(now) for pole in self.poles.values())

    def chattering(self, now: float) -> bool:
        full = len(self._changes) == self.timers.chatter_changes
        return full and now - self._changes[0] <= self.timers.chatter_window_s

    def weigh(self) -> PositionChange | None:
        """Draws the conclusion from what the poles have seen. Call it after each frame."""
        poles = self.poles.values()
        for pole in poles:
            if pole.arrival:
                self._departures.append(pole.arrival)
                pole.arrival = None
        finding = find(poles, self.position)
        if finding is None:
            return None
        change = None if finding.position is self.position else self._change(finding)
        self.position = finding.position
        self.partly_unseen = finding.partly_unseen or (
            self.partly_unseen and not all(p.at_rest for p in poles)
        )
        self._found = tuple(pole.held for pole in poles)
        self._departures.clear()
        return change

    def age(self, now: float) -> None:
        """Sets the quality for this moment. It never changes the position."""
        self.quality, self.reason = self._grade(now)

    def _change(self, finding: Finding) -> PositionChange:
        poles = self.poles.values()
        departures = self._departures + [p.departure for p in poles if p.departure and p.travelling]
        blind = [departure.last_seen_at for departure in departures if departure.unobserved]
        if not self.established:
            blind.append(self._seen_before_start)
        unobserved = self.position is not None and bool(blind)
        observed = self.position is not None and not blind
        if self.position is not None:
            self._changes.append(finding.since)
        newest_at = max(pole.seen_at for pole in poles)
        return PositionChange(
            finding.position,
            self.position,
            finding.since,
            min((departure.started_at for departure in departures), default=None) if observed else None,
            unobserved,
            min(blind) if unobserved and min(blind) > NEVER else None,
            {name: self._shown(pole, newest_at) for name, pole in self.poles.items()},
            min((pole.confidence for pole in poles if pole.confirmed), default=0.0),
        )

    def _shown(self, pole: Pole, at: float) -> Position | None:
        if at - pole.seen_at >= self.timers.questionable_after_s:
            return None
        if pole.travelling:
            return Position.INTERMEDIATE
        return pole.held if pole.confirmed else None

    def _grade(self, now: float) -> tuple[Quality, Reason | None]:
        poles = self.poles.values()
        if not self.in_service:
            return Quality.INVALID, Reason.OUT_OF_SERVICE
        if any(pole.displaced for pole in poles):
            return Quality.INVALID, Reason.VIEW_MOVED
        oldest = min(poles, key=lambda pole: pole.sight_at(now))
        if not self.established or oldest.trusted_at == NEVER:
            return Quality.INVALID, oldest.cause or Reason.STARTING
        if now >= self.valid_until(now):
            return Quality.INVALID, oldest.cause or Reason.CAMERA_LOST
        if now - oldest.sight_at(now) >= self.timers.questionable_after_s:
            return Quality.QUESTIONABLE, oldest.cause or Reason.CAMERA_LOST
        if any(pole.travelling for pole in poles) or self._found != tuple(pole.held for pole in poles):
            return Quality.QUESTIONABLE, Reason.IN_TRAVEL
        if self.chattering(now):
            return Quality.QUESTIONABLE, Reason.CHATTER
        if self.provisional:
            return Quality.QUESTIONABLE, Reason.PROVISIONAL
        return Quality.GOOD, None
