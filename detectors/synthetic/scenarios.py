"""What happens in a video, and the events that a perfect daemon would report. Times are in seconds."""

from collections.abc import Callable
from dataclasses import dataclass, field

from detectors.synthetic.chance import Rng

ALL_POLES = (0, 1, 2)
ENDS = ("closed", "open")  # by travel
LEAD_IN_S, AT_REST_S = 3.0, 4.0
STUCK_HOLD_S, LEFT_BEHIND_HOLD_S = 9.0, 14.0  # longer than the daemon's stall and discrepancy timers
WALK_S, COVER_S, GLARE_S = 2.5, 4.0, 2.0
STUCK_TRAVEL = (0.25, 0.6)

Spell = tuple[float, float]


@dataclass(frozen=True, slots=True)
class Move:
    position: str  # of the switch, once at rest
    started_s: float
    at_rest_s: float
    travel: float
    poles: tuple[int, ...] = ALL_POLES


@dataclass(slots=True)
class Script:
    """One switch's part."""

    initial: int  # travel
    travel_s: float  # from end to end
    moves: list[Move] = field(default_factory=list)

    def operate(self, at_s: float, travel: float, position: str, poles: tuple[int, ...] = ALL_POLES) -> float:
        """Adds a move, and returns the time at which it ends."""
        way = abs(travel - self.travels(at_s)[poles[0]])
        self.moves.append(Move(position, at_s, round(at_s + way * self.travel_s, 3), travel, poles))
        return self.moves[-1].at_rest_s

    def change_over(self, at_s: float) -> float:
        end = 1 - round(self.travels(at_s)[0])
        return self.operate(at_s, end, ENDS[end])

    def travels(self, at_s: float) -> tuple[float, ...]:
        travels = [float(self.initial)] * len(ALL_POLES)
        for move in self.moves:
            done = min(max((at_s - move.started_s) / (move.at_rest_s - move.started_s), 0), 1)
            for pole in move.poles:
                travels[pole] += (move.travel - travels[pole]) * done
        return tuple(round(travel, 4) for travel in travels)  # so that the way back reuses the drawings


@dataclass(frozen=True, slots=True)
class Scenario:
    name: str
    scripts: list[Script]
    length_s: float
    person: Spell | None = None
    cover: Spell | None = None
    glare: Spell | None = None  # night mode begins with it


def ordinary(rng: Rng, script: Script) -> Scenario:
    there = script.change_over(LEAD_IN_S)
    return Scenario("ordinary", [script], script.change_over(there + AT_REST_S) + AT_REST_S)


def stuck(rng: Rng, script: Script) -> Scenario:
    stopped = script.operate(LEAD_IN_S, rng.uniform(*STUCK_TRAVEL), "intermediate")
    return Scenario("stuck", [script], stopped + STUCK_HOLD_S)


def left_behind(rng: Rng, script: Script) -> Scenario:
    movers = tuple(rng.permutation(ALL_POLES)[1:].tolist())
    stopped = script.operate(LEAD_IN_S, 1 - script.initial, "bad", movers)
    return Scenario("left-behind", [script], stopped + LEFT_BEHIND_HOLD_S)


def person(rng: Rng, script: Script) -> Scenario:
    spell, length_s = _after_disturbance(script, WALK_S)
    return Scenario("person", [script], length_s, person=spell)


def covered(rng: Rng, script: Script) -> Scenario:
    spell, length_s = _after_disturbance(script, COVER_S)
    return Scenario("covered", [script], length_s, cover=spell)


def night(rng: Rng, script: Script) -> Scenario:
    spell, length_s = _after_disturbance(script, GLARE_S)
    return Scenario("night", [script], length_s, glare=spell)


def _after_disturbance(script: Script, lasts_s: float) -> tuple[Spell, float]:
    """The disturbance must cause no event, and the operation after it exactly one."""
    over_s = LEAD_IN_S + lasts_s
    return (LEAD_IN_S, over_s), script.change_over(over_s + LEAD_IN_S) + AT_REST_S


SCENARIOS: dict[str, Callable[[Rng, Script], Scenario]] = {
    "ordinary": ordinary,
    "stuck": stuck,
    "left-behind": left_behind,
    "person": person,
    "covered": covered,
    "night": night,
}


def random_scenario(rng: Rng, name: str) -> Scenario:
    return SCENARIOS[name](rng, Script(int(rng.integers(2)), float(rng.integers(2, 4))))
