"""Turns the readings of one pole's regions into sightings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import inf

from daemon.cameras.attention import Attention
from daemon.cameras.motion import Motion
from daemon.cameras.schooling import Schooling
from daemon.config.plan import PolePlan
from daemon.switches.pole import Pole
from daemon.switches.terms import ENDS, Position, Sighting
from detectors.runtime.crops import Grey
from detectors.runtime.reading import Reading

SCORE_SHIFT = 0.15
SCORE_DIP = 0.1
LEANING = 0.6
# Rain or a shaking mast changes pixels without end. A reading that holds this well for this long is at rest.
STEADY_TRAVEL, STEADY_S = 0.1, 3.0


@dataclass(frozen=True, slots=True)
class Glimpse:
    """A pole in one frame, before it is taken into account. With no crops, the view hid it."""

    sighting: Sighting
    crops: Sequence[Grey] = ()  # the region, then any sweep
    readings: Sequence[Reading] = ()


def combine(readings: Sequence[Reading]) -> tuple[Position | None, float]:
    """The position and its confidence, from the region's reading and any sweep's.

    The region shows the contacts, so it alone decides "closed". A clear gap is "open" only if the
    sweep finds the blade at the end of its travel. One of the two has to be sure of that, and the other
    to lean the same way: a blade that has left the region no longer shows there.
    """
    region, sweep = readings[0], readings[-1]
    verdicts = {region.position, sweep.position}
    if region.position == "closed":
        return (None, 0.0) if "open" in verdicts else (Position.CLOSED, region.scores["closed"])
    if "open" in verdicts:
        least = min(reading.scores["open"] for reading in readings)
        if verdicts == {"open"} or least >= LEANING:
            return Position.OPEN, least
    if "intermediate" in verdicts:
        return Position.INTERMEDIATE, max(reading.scores["intermediate"] for reading in readings)
    return None, 0.0


class Track:
    def __init__(self, plan: PolePlan) -> None:
        self.plan = plan
        self.pole = Pole(plan.timers)  # the supervisor's twin, which tells when a position is confirmed
        self.attention = Attention(self.pole)
        self.schooling = Schooling(plan)
        self.read_at = -inf
        self.placed = list(plan.regions)  # where its regions lay in the latest frame
        self._motions = [Motion() for _ in plan.regions]
        self._last: Glimpse | None = None
        self._answered: Glimpse | None = None  # the one that confirmed it, until anything moves
        self._steady: tuple[Position | None, float, float] = (None, 0.0, inf)  # position, travel, since

    @property
    def pressing(self) -> bool:
        """What it sees may be a change. Otherwise it only waits for a first confirmation."""
        return self.pole.confirmed or self.pole.departure is not None

    def moved(self, crops: Sequence[Grey]) -> bool:
        return any(motion.moved(crop) for motion, crop in zip(self._motions, crops, strict=True))

    def sustain(self, readings: Sequence[Reading]) -> list[Reading]:
        """Noise takes a score back and forth across its threshold, so a confirmed answer may dip a little.

        This only keeps up a position that is held. It can never bring about a new one.
        """
        if not (self._answered and self.pole.at_rest and self._answered.sighting.position is self.pole.held):
            return list(readings)
        return [
            replace(now, position=then.position)
            if now.position == "unknown"
            and then.position != "unknown"
            and now.scores.get(then.position, -inf) >= then.scores[then.position] - SCORE_DIP
            else now
            for now, then in zip(readings, self._answered.readings, strict=True)
        ]

    def glimpse(
        self, at: float, crops: Sequence[Grey], readings: Sequence[Reading], second: Reading | None = None
    ) -> Glimpse:
        """A second opinion, if there is one, has to agree."""
        position, confidence = combine(readings)
        if second and second.position != position:
            position, confidence = None, 0.0
        steady = self._holds(position, readings) and at - self._steady[2] >= STEADY_S
        moving = self.moved(crops) and (self.pole.settled or not steady)
        return Glimpse(Sighting(at, position, moving, confidence), crops, readings)

    def rouses(self, glimpse: Glimpse) -> bool:
        return self.attention.roused_by(glimpse.sighting, self._stirred(glimpse))

    def leaps(self, glimpse: Glimpse) -> bool:
        """From one end to the other, with no travel seen."""
        return self._last is not None and {self._last.sighting.position, glimpse.sighting.position} == {*ENDS}

    def take(self, glimpse: Glimpse) -> None:
        sighting = glimpse.sighting
        was_settled = self.pole.settled
        self.attention.see(sighting, self._stirred(glimpse))
        for motion, crop in zip(self._motions, glimpse.crops, strict=False):
            motion.follow(crop, anchor=sighting.moving or self.pole.settled)
        if not glimpse.readings:
            self._steady = (None, 0.0, inf)
        elif was_settled or not self._holds(sighting.position, glimpse.readings):
            self._steady = (sighting.position, glimpse.readings[-1].travel, sighting.at)
        if sighting.moving or sighting.position is not self.pole.held:
            self._answered = None
        elif self._answered is None and self.pole.settled:
            self._answered = glimpse
        self.read_at, self._last = sighting.at, glimpse

    def _holds(self, position: Position | None, readings: Sequence[Reading]) -> bool:
        return position is self._steady[0] and abs(readings[-1].travel - self._steady[1]) < STEADY_TRAVEL

    def _stirred(self, glimpse: Glimpse) -> bool:
        if self._last is None:
            return False
        now, before = glimpse.sighting, self._last.sighting
        if (now.position, now.reason) != (before.position, before.reason):
            return True
        # Only its confidence in a position counts: the scores of an unreadable region wander without end.
        return abs(now.confidence - before.confidence) > SCORE_SHIFT
