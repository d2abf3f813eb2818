"""Decides when a pole is worth decoding every frame for. Pure logic, with time passed in."""

from dataclasses import dataclass
from math import inf

from daemon.switches.pole import Pole
from daemon.switches.terms import Position, Sighting

PATIENCE_S = 4.0  # beyond `confirm_s`, after the last reading of another position
STIRRING_S = 0.5  # likewise, if there was none
PAUSES_S = (30.0, 120.0, 600.0)
FREE_WAKES = 2  # for another position; mere stirring gets none
GIVE_UP_TRAVELS = 1.5  # times the travel time-out

Cause = Position | None  # None: something stirred, but no other position was read


@dataclass(slots=True)
class Episode:
    began_at: float
    until: float
    causes: set[Cause]
    was: tuple[Position | None, bool]  # the pole's position, and whether it was confirmed


class Attention:
    """Wakes that lead to nothing, as in fog or foliage, are spaced further and further apart.

    That can only delay an event: every pole is still read on every keyframe.
    """

    def __init__(self, pole: Pole) -> None:
        self._pole = pole
        self._episode: Episode | None = None
        self._fruitless: dict[Cause, tuple[int, float]] = {}  # how often, and when last

    @property
    def awake(self) -> bool:
        return self._episode is not None

    def roused_by(self, sighting: Sighting, stirred: bool) -> bool:
        return any(self._heeds(cause, sighting.at) for cause in self._causes(sighting, stirred))

    def see(self, sighting: Sighting, stirred: bool) -> None:
        """Passes the sighting on to the pole, and wakes or rests."""
        pole, at = self._pole, sighting.at
        causes = self._causes(sighting, stirred)
        if self._episode is None and self.roused_by(sighting, stirred):
            self._episode = Episode(
                at, at + pole.timers.confirm_s + STIRRING_S, set(), (pole.held, self._trusted(at))
            )
        pole.see(sighting)
        if (episode := self._episode) is None:
            return
        episode.causes |= causes
        if causes - {None}:
            episode.until = at + pole.timers.confirm_s + PATIENCE_S
        stalling = pole.held is Position.INTERMEDIATE and not pole.stalled
        done = pole.settled and not stalling and at > episode.began_at
        if at - episode.began_at > GIVE_UP_TRAVELS * pole.timers.travel_timeout_s:
            self._rest(episode, at, strikes=FREE_WAKES + 1)
        elif done or at > episode.until:
            self._rest(episode, at, strikes=1)

    def _trusted(self, at: float) -> bool:
        return self._pole.confirmed and at - self._pole.sight_at(at) <= self._pole.timers.questionable_after_s

    def _causes(self, sighting: Sighting, stirred: bool) -> set[Cause]:
        causes: set[Cause] = {None} if stirred or (sighting.moving and sighting.position) else set()
        other = sighting.position is not self._pole.held or not self._trusted(sighting.at)
        if sighting.position is not None and (other or self._pole.travelling):
            causes.add(sighting.position)
        return causes

    def _heeds(self, cause: Cause, at: float) -> bool:
        strikes, last_at = self._fruitless.get(cause, (0, -inf))
        strikes -= FREE_WAKES if cause else 0
        return strikes <= 0 or at - last_at >= PAUSES_S[:strikes][-1]

    def _rest(self, episode: Episode, at: float, strikes: int) -> None:
        self._episode = None
        if self._pole.confirmed and episode.was != (self._pole.held, True):
            self._fruitless.clear()
            return
        for cause in episode.causes:
            before, last_at = self._fruitless.get(cause, (0, -inf))
            self._fruitless[cause] = (strikes + (before if at - last_at < 2 * PAUSES_S[-1] else 0), at)
