"""The thermal cameras' settings worked out, and checked against the rest."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from daemon.config.plan import PERIODS
from daemon.config.settings import Camera, Settings
from daemon.config.thermal import Thermal
from storage.files import file_name


@dataclass(frozen=True, slots=True)
class ThermalPlan:
    """All that a worker needs. It restarts when this changes."""

    name: str
    source: Camera
    thermal: Thermal
    lost_after_s: float
    roster_file: Path | None  # of the equipment that it has found, if it looks for any


def plan_thermal(settings: Settings) -> dict[str, ThermalPlan]:
    plans = {}
    for name, thermal in settings.thermal.items():
        camera = settings.cameras[name]
        lost_after_s = max(settings.invalid_after_s, PERIODS["invalid_after_s"] * camera.period_s)
        roster_file = settings.data_dir / "thermal" / f"{file_name(name)}.json" if thermal.detects else None
        plans[name] = ThermalPlan(name, camera, thermal, lost_after_s, roster_file)
    return plans


def thermal_problems(
    settings: Settings, suggest: Callable[[str, Iterable[str]], str]
) -> Iterator[tuple[tuple[str, ...], str]]:
    showing = {
        pole.camera or switch.camera
        for switch in settings.switches.values()
        for pole in switch.poles.values()
    }
    owners: dict[str, str] = {}
    for name, thermal in settings.thermal.items():
        key = ("thermal", name)
        if name not in settings.cameras:
            yield key, f'no camera "{name}"; {suggest(name, settings.cameras)}'
        if name in showing:
            yield key, "a switch is read from this camera; give its thermal pictures a camera of their own"
        if thermal.detect is False and not thermal.parts:
            yield (*key, "parts"), "missing; name what to measure, or leave out detect"
        if thermal.ambient_topic and not settings.mqtt:
            yield (*key, "ambient_topic"), "there is no broker; add an [mqtt] table"
        limits = {key: thermal.alarm} | {
            (*key, "parts", part): thermal.limits_of(part) for part in thermal.parts
        }
        for table, own in limits.items():
            if own.hysteresis_k >= min(own.over_phases_k, own.over_ambient_k):
                yield (
                    (*table, "alarm", "hysteresis_k"),
                    "must be below both rises, or no alarm clears; lower it",
                )
                break
        for part, one in thermal.parts.items():
            place = (*key, "parts", part)
            if owners.setdefault(part, name) != name:
                yield place, f'camera "{owners[part]}" has a part of this name; rename one'
            if one.switch is None:
                continue
            if (switch := settings.switches.get(one.switch)) is None:
                yield (
                    (*place, "switch"),
                    f'no switch "{one.switch}"; {suggest(one.switch, settings.switches)}',
                )
                continue
            for phase in one.phases.keys() - switch.poles.keys():
                yield (
                    (*place, "phases", phase),
                    f"the switch has no such pole; {suggest(phase, switch.poles)}",
                )
