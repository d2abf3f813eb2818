"""What a worker and the supervisor tell each other."""

from dataclasses import dataclass, field
from pathlib import Path

from daemon.config.plan import PoleId
from daemon.switches.terms import Position, Reason, Sighting


@dataclass(slots=True)
class Tally:
    """What a worker has done since it last reported."""

    received: int = 0
    dropped: int = 0
    decode_s: list[float] = field(default_factory=list)

    def clear(self) -> None:
        self.received, self.dropped, self.decode_s = 0, 0, []


@dataclass(frozen=True, slots=True)
class Observation:
    """One judged frame."""

    at: float
    sightings: dict[PoleId, Sighting]
    model: str
    model_sha256: str
    verified: dict[PoleId, frozenset[Position]]
    repeat: bool = False  # identical to the frame before, so there are no sightings


@dataclass(frozen=True, slots=True)
class Report:
    """Sent with every observation, and every few seconds regardless."""

    tally: Tally
    observation: Observation | None = None
    trouble: Reason | None = None  # why there are no pictures
    detail: str = ""


@dataclass(frozen=True, slots=True)
class EvidenceRequest:
    folder: Path
    switch: str
    previous: Position | None
