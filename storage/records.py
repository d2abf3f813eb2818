"""What the history holds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Literal
from uuid import uuid4

Kind = Literal["position", "quality", "alarm", "contact", "confirmation", "test"]
OF_STATE = ("position", "quality")  # the only kinds that say how a switch stands
SILENT, MISSING = "site_silent", "events_missing"  # why the centre does not vouch for a site


def stamp(time: datetime) -> str:
    """UTC, RFC 3339, in milliseconds."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def plain(value: object) -> object:
    """A value as JSON holds it."""
    return stamp(value) if isinstance(value, datetime) else value


@dataclass(frozen=True, slots=True)
class Draft:
    """An event before it has its place in the sequence."""

    kind: Kind
    time: datetime
    details: Mapping[str, object]
    id: str = field(default_factory=lambda: str(uuid4()))

    def numbered(self, site: str, epoch: str, seq: int) -> "Event":
        head = {"id": self.id, "site": site, "epoch": epoch, "seq": seq, "kind": self.kind}
        return head | {"time": stamp(self.time)} | {key: plain(v) for key, v in self.details.items()}


# An event is its JSON payload. It is stored and sent as it is, so that a repeat is identical and
# fields of other releases pass through.
Event = dict[str, Any]


def subject_of(event: Event) -> str:
    return str(event["switch" if event["kind"] in OF_STATE else "subject"])


@dataclass(frozen=True, slots=True)
class State:
    """A switch at one moment."""

    switch: str
    position: str | None
    quality: str
    reason: str | None
    since: datetime | None  # when it came to this position
    valid_until: datetime | None
    last_seen_at: datetime | None
    verified: bool
    as_of: datetime

    def lapsed(self, now: datetime) -> bool:
        """It has not been renewed in time."""
        return self.quality != "invalid" and self.valid_until is not None and self.valid_until < now

    def payload(self) -> dict[str, object]:
        return payload(self)


@dataclass(frozen=True, slots=True)
class Temperature:
    """One phase of a part, in one frame. The values are None while they are not known."""

    part: str
    phase: str
    camera: str
    switch: str | None
    time: datetime
    max_c: float | None
    ambient_c: float | None
    over_ambient_k: float | None
    over_phases_k: float | None
    grade: str | None
    valid_until: datetime


def payload(record: State | Temperature) -> dict[str, object]:
    return {name: plain(getattr(record, name)) for name in record.__slots__}


@dataclass(frozen=True, slots=True)
class Snapshot:
    """How a site stands after one event."""

    number: int
    epoch: str
    seq: int
    states: Sequence[State]
    alarms: Sequence[Mapping[str, Any]]
    temperatures: Sequence[Temperature]
