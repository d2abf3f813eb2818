"""Each point's latest temperature, and which of them the history keeps."""

from math import inf

from daemon.clock import Moment
from storage.records import Temperature

STEADY_EVERY_S = 600
CHANGING_EVERY_S = 10
CHANGE_K = 1.0

Point = tuple[str, str]  # part, phase


class Trends:
    def __init__(self) -> None:
        self.latest: dict[Point, Temperature] = {}
        self._last_kept: dict[Point, tuple[float, float | None]] = {}
        self._to_keep: list[Temperature] = []

    def add(self, one: Temperature, now: float, *, keep: bool = False) -> None:
        point = one.part, one.phase
        self.latest[point] = one
        kept_at, kept_c = self._last_kept.get(point, (-inf, None))
        if one.max_c is None or kept_c is None:
            keep = one.max_c != kept_c
        else:
            changed = abs(one.max_c - kept_c) >= CHANGE_K
            keep |= now - kept_at >= (CHANGING_EVERY_S if changed else STEADY_EVERY_S)
        if keep:
            self._last_kept[point] = now, one.max_c
            self._to_keep.append(one)

    def lose(self, camera: str, moment: Moment) -> None:
        """Its temperatures are no longer known. The history shows a gap."""
        for one in list(self.latest.values()):
            if one.camera == camera and one.max_c is not None:
                self.add(unknown(one.part, one.phase, camera, one.switch, moment), moment.now)

    def take_kept(self) -> list[Temperature]:
        kept, self._to_keep = self._to_keep, []
        return kept


def unknown(part: str, phase: str, camera: str, switch: str | None, moment: Moment) -> Temperature:
    return Temperature(part, phase, camera, switch, moment.wall, None, None, None, None, None, moment.wall)
