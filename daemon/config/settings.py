"""Every setting, with its default and its meaning."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator

from daemon.config.http import Http
from daemon.config.iec104 import Iec104
from daemon.config.links import Contacts, Database, Mqtt, Redis
from daemon.config.table import Login, Table
from daemon.config.thermal import Thermal
from daemon.config.values import Box, File, Location, Name, Seconds, Source

MAX_CAMERAS = 256
MAX_SWITCHES = 2000


class Timers(Table):
    confirm_s: Seconds = Field(1, description="How long a blade must rest in a position.")
    stall_s: Seconds = Field(5, description="Standing between the ends for this long is `intermediate`.")
    travel_timeout_s: Seconds = Field(30, description="Travelling for longer is `intermediate`.")
    pole_discrepancy_s: Seconds = Field(10, description="Poles at opposite ends for this long are `bad`.")
    frozen_after_s: Seconds = Field(30, description="Identical frames for this long are a frozen stream.")
    questionable_after_s: Seconds = Field(5, description="Unreadable for this long is `questionable`.")
    invalid_after_s: Seconds = Field(30, description="Unreadable for this long is `invalid`.")
    chatter_changes: int = Field(5, ge=2, le=1000, description="This many changes in the window are chatter.")
    chatter_window_s: Seconds = Field(60, description="That window.")


class Storage(Table):
    evidence_mb: int = Field(2000, ge=1, description="Above this size, the oldest evidence is deleted.")
    max_events: int | None = Field(
        None,
        ge=1000,
        description="Keep only the newest so many events, and any that an output is still owed.",
    )


class Detector(Table):
    reader: File | None = Field(None, description="A reader model of your own, in place of the shipped one.")
    emb_yolo: File | None = Field(None, description="An EMB-YOLO model of your own.")
    device: Literal["auto", "cpu", "cuda"] = Field(
        "auto", description="`cpu` or `cuda`. `auto` takes a GPU if one works, and logs its choice."
    )
    threads: int = Field(1, ge=1, le=64, description="Cores that one batch may use.")
    max_batch: int = Field(32, ge=1, le=1024, description="A batch closes at so many crops; a frame is four.")
    deadline_ms: float = Field(
        2, ge=0, le=500, description="It closes at the latest this long after it began."
    )

    @property
    def finder(self) -> str:
        return str(self.emb_yolo or "emb-yolo")


class Camera(Login):
    url: Source = Field(description="RTSP, HTTP MJPEG or snapshot, a video file, or a folder of pictures.")
    ca_file: File | None = Field(None, description="Who signed the camera's certificate, if not a system CA.")
    period_s: Seconds = Field(1, description="The time between snapshots, or between a folder's pictures.")
    max_blind_s: float | None = Field(None, ge=0, le=10, description="Overrides the site's value.")
    delay_s: float = Field(
        2,
        ge=0,
        le=60,
        description="The longest that a picture takes to arrive. A confirmation allows for it.",
    )


class Pole(Table):
    region: Box = Field(description="The blade's closed path and both contact heads.")
    sweep: Box | None = Field(None, description="The blade's whole travel.")
    camera: Name | None = Field(None, description="This pole's own camera.")


class Switch(Timers):
    camera: Name | None = Field(None, description="The camera that shows its poles.")
    poles: dict[Name, Pole] = Field(
        min_length=1, max_length=3, description="A region, or a table with `region`, for each pole."
    )
    sweep: dict[Name, Box] = Field({}, description="A region over the whole travel, by pole.")
    kind: Literal["disconnector", "earthing"] = Field(
        "disconnector", description="Or `earthing`, for which `closed` needs as much proof as `open`."
    )
    judge: Literal["reader", "emb-yolo", "both"] = Field(
        "reader", description="`reader`, `emb-yolo`, or `both` in agreement."
    )
    view: Name | None = Field(None, description="On a pan-tilt camera, the preset that shows this switch.")

    @field_validator("poles", mode="before")
    @classmethod
    def _expand(cls, poles: object) -> object:
        if not isinstance(poles, dict):
            return poles
        return {name: pole if isinstance(pole, dict) else {"region": pole} for name, pole in poles.items()}


class ProvisionalSwitch(Switch):
    """Found by EMB-YOLO, and not yet accepted by anyone."""

    judge: Literal["emb-yolo"] = "emb-yolo"


class Settings(Timers):
    site: Name = Field(description="The substation's name in topics and in the history.")
    data_dir: Location = Field(
        "data", validate_default=True, description="Holds the history, evidence, view references and lessons."
    )
    max_blind_s: float = Field(
        3, ge=0, le=10, description="With keyframes further apart, every frame is decoded. 0 always does."
    )
    mqtt: Mqtt | None = None
    database: Database | None = None
    redis: Redis | None = None
    iec104: Iec104 | None = None
    contacts: Contacts = Field({}, validate_default=True)
    http: Http = Field({}, validate_default=True)
    storage: Storage = Field({}, validate_default=True)
    detector: Detector = Field({}, validate_default=True)
    cameras: dict[Name, Camera] = Field({}, max_length=MAX_CAMERAS)
    switches: dict[Name, Switch] = Field({}, max_length=MAX_SWITCHES)
    thermal: dict[Name, Thermal] = Field({}, max_length=MAX_CAMERAS)

    @property
    def history_file(self) -> Path:
        return self.data_dir / "history.db"
