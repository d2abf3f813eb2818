"""The three-pole logic: what the poles together show."""

from collections.abc import Collection
from dataclasses import dataclass

from daemon.switches.pole import SLACK_S, Pole
from daemon.switches.terms import ENDS, Position


@dataclass(frozen=True, slots=True)
class Finding:
    position: Position
    since: float
    partly_unseen: bool = False  # one pole has left the held position while another is unreadable


def find(poles: Collection[Pole], held: Position | None) -> Finding | None:
    """None while nothing is established. Spans are measured between frames, so lateness changes nothing."""
    return _at_one_end(poles) or _at_opposite_ends(poles) or _between(poles) or _partly_unseen(poles, held)


def _at_one_end(poles: Collection[Pole]) -> Finding | None:
    since = max(pole.rest_since for pole in poles)
    for end in ENDS:
        # Each pole must have been seen since the last of them came to rest.
        if all(pole.at_rest and pole.held is end and pole.seen_at >= since for pole in poles):
            return Finding(end, since)
    return None


def _at_opposite_ends(poles: Collection[Pole]) -> Finding | None:
    resting = [pole for pole in poles if pole.confirmed and not pole.travelling]
    for one in (pole for pole in resting if pole.held is Position.OPEN):
        for other in (pole for pole in resting if pole.held is Position.CLOSED):
            since = max(one.rest_since, other.rest_since)
            seen_s = min(one.seen_at, other.seen_at) - since
            if seen_s >= one.timers.pole_discrepancy_s - SLACK_S:
                return Finding(Position.BAD, since)
    return None


def _between(poles: Collection[Pole]) -> Finding | None:
    if stalled := [pole.rest_since for pole in poles if pole.stalled]:
        return Finding(Position.INTERMEDIATE, min(stalled))
    if overdue := [pole.off_end_at for pole in poles if pole.overdue and pole.off_end_at is not None]:
        return Finding(Position.INTERMEDIATE, min(overdue))
    return None


def _partly_unseen(poles: Collection[Pole], held: Position | None) -> Finding | None:
    if held not in ENDS:
        return None
    for pole in poles:
        if pole.departure and pole.travelling:
            left_at = pole.departure.run.first_at
        elif pole.confirmed and pole.held is not held:
            left_at = pole.rest_since
        else:
            continue
        for other in poles:
            unseen_s = pole.seen_at - max(other.seen_at, other.repeated_at, left_at)
            if unseen_s >= pole.timers.questionable_after_s:
                return Finding(Position.INTERMEDIATE, left_at, partly_unseen=True)
    return None
