"""Checks the IEC 104 points against each other and against the rest of the settings."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator

from daemon.alarms.kinds import FIXED_SUBJECTS, OF_CAMERAS, OF_SWITCHES, Alarm
from daemon.config.iec104 import Point
from daemon.config.settings import Settings


def point_problems(
    settings: Settings, suggest: Callable[[str, Iterable[str]], str]
) -> Iterator[tuple[tuple[str, ...], str]]:
    """A point with a misspelt name would show "no alarm" for ever."""
    if (station := settings.iec104) is None:
        return
    for master, count in Counter(address for group in station.masters for address in group).items():
        if count > 1:
            yield ("iec104", "masters"), f"{master} is there twice; take one out"
    taken: dict[int, Point] = {}
    for point in station.points():
        if (first := taken.setdefault(point.address, point)) is not point:
            yield point.key, f"{point.address} is the address of {'.'.join(first.key)} too; give each its own"
        for name, known in zip(point.names, _known(point, settings), strict=False):
            if name not in known:
                yield point.key, f'there is no "{name}"; {suggest(name, known)}'
                break


def _known(point: Point, settings: Settings) -> list[Collection[str]]:
    """For each of its names, those that there are."""
    parts = {name: part.phases for camera in settings.thermal.values() for name, part in camera.parts.items()}
    name = point.names[0]
    if point.meaning == "temperature":
        return [] if _is_detected(name, settings) else [parts, parts.get(name, ())]
    if point.meaning != "alarm":
        return [settings.switches]
    assert settings.iec104
    subjects: dict[str, Collection[str]] = {alarm: [subject] for alarm, subject in FIXED_SUBJECTS.items()}
    subjects |= dict.fromkeys((*OF_SWITCHES, Alarm.OUT_OF_SERVICE), settings.switches)
    subjects |= dict.fromkeys((*OF_CAMERAS, Alarm.NO_TEMPERATURES), settings.cameras)
    subjects[Alarm.MASTER_LOST] = [group[0] for group in settings.iec104.masters]
    subjects[Alarm.HOT_SPOT] = point.names[1:] if _is_detected(point.names[1], settings) else parts
    return [subjects, subjects.get(name, ())]


def _is_detected(part: str, settings: Settings) -> bool:
    return any(part.startswith(f"{camera}-") for camera in settings.thermal)
