"""What a worker and the supervisor tell each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from daemon.config.plan import PoleId
from daemon.survey import Proposal
from daemon.switches.terms import Position, Reason, Sighting


@dataclass(slots=True)
class Tally:
    """What a worker has done since it last reported."""

    received: int = 0
    dropped: int = 0
    decode_s: list[float] = field(default_factory=list)

    def clear(self) -> None:
        self.received, self.dropped, self.decode_s = 0, 0, []


class Model(NamedTuple):
    name: str
    sha256: str


@dataclass(frozen=True, slots=True)
class Observation:
    """One judged frame."""

    at: float
    sightings: dict[PoleId, Sighting]
    models: dict[str, Model]  # by switch
    verified: dict[PoleId, frozenset[Position]]
    repeat: bool = False  # identical to the frame before, so there are no sightings
    proposals: Sequence[Proposal] = ()  # switches that a camera with no regions has found


class Seen(Protocol):
    """An observation, or what a thermal camera's worker sends in its place."""

    @property
    def at(self) -> float: ...


@dataclass(frozen=True, slots=True)
class Report:
    """Sent with every observation, and every few seconds regardless."""

    tally: Tally
    observation: Seen | None = None
    trouble: Reason | None = None  # why there are no pictures
    detail: str = ""


@dataclass(frozen=True, slots=True)
class EvidenceRequest:
    folder: Path
    switch: str
    previous: Position | None


@dataclass(frozen=True, slots=True)
class WakeRequest:
    """Asks a worker to judge a switch as if it were moving."""

    switch: str
    until: float
