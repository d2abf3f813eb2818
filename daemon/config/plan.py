"""The settings worked out: which camera watches which pole, under which timers."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from daemon.config.settings import Camera, ProvisionalSwitch, Settings, Timers
from detectors.runtime.boxes import Region

# A camera that gives a picture only now and then gets at least this many periods for each timer.
PERIODS = {
    "stall_s": 3,
    "questionable_after_s": 3,
    "pole_discrepancy_s": 4,
    "travel_timeout_s": 6,
    "frozen_after_s": 6,
    "invalid_after_s": 6,
}


class PoleId(NamedTuple):
    switch: str
    pole: str


@dataclass(frozen=True, slots=True)
class PolePlan:
    id: PoleId
    camera: str
    view: str | None  # None on a fixed camera
    region: Region
    sweep: Region | None
    earthing: bool
    timers: Timers
    judge: str = "reader"
    provisional: bool = False

    @property
    def regions(self) -> tuple[Region, ...]:
        return (self.region, self.sweep) if self.sweep else (self.region,)


class Plan(Protocol):
    """Of a camera of any kind."""

    @property
    def name(self) -> str: ...

    @property
    def source(self) -> Camera: ...

    @property
    def lost_after_s(self) -> float: ...


@dataclass(frozen=True, slots=True)
class CameraPlan:
    """All that a worker needs. It restarts when this changes."""

    name: str
    source: Camera
    poles: tuple[PolePlan, ...]
    max_blind_s: float
    data_dir: Path
    finder: str | None = None  # the EMB-YOLO model, if it needs one

    @property
    def scouting(self) -> bool:
        """It has no regions of the user's, so it looks for switches by itself."""
        return all(pole.provisional for pole in self.poles)

    @property
    def lost_after_s(self) -> float:
        timers = [pole.timers for pole in self.poles] or [Timers.model_construct()]
        return min(one.invalid_after_s for one in timers)


def plan_switches(settings: Settings) -> dict[str, tuple[PolePlan, ...]]:
    plans = {}
    for name, switch in settings.switches.items():
        cameras = {pole: one.camera or switch.camera or "" for pole, one in switch.poles.items()}
        timers = _timers(settings, switch, [settings.cameras[camera] for camera in cameras.values()])
        plans[name] = tuple(
            PolePlan(
                PoleId(name, pole),
                cameras[pole],
                switch.view,
                one.region,
                one.sweep or switch.sweep.get(pole),
                switch.kind == "earthing",
                timers,
                switch.judge,
                isinstance(switch, ProvisionalSwitch),
            )
            for pole, one in switch.poles.items()
        )
    return plans


def plan_cameras(settings: Settings) -> dict[str, CameraPlan]:
    """All but the thermal cameras."""
    shown: dict[str, list[PolePlan]] = {name: [] for name in settings.cameras if name not in settings.thermal}
    for poles in plan_switches(settings).values():
        for pole in poles:
            shown.setdefault(pole.camera, []).append(pole)
    plans = {}
    for name, on_camera in shown.items():
        camera = settings.cameras[name]
        max_blind_s = settings.max_blind_s if camera.max_blind_s is None else camera.max_blind_s
        reader_alone = {pole.judge for pole in on_camera} == {"reader"}
        finder = None if reader_alone else settings.detector.finder
        plans[name] = CameraPlan(name, camera, tuple(on_camera), max_blind_s, settings.data_dir, finder)
    return plans


def _timers(site: Timers, switch: Timers, cameras: list[Camera]) -> Timers:
    values = {
        key: getattr(switch if key in switch.model_fields_set else site, key) for key in Timers.model_fields
    }
    period_s = max(
        (camera.period_s for camera in cameras if "period_s" in camera.model_fields_set), default=0
    )
    values |= {key: max(values[key], periods * period_s) for key, periods in PERIODS.items()}
    return Timers.model_construct(**values)
