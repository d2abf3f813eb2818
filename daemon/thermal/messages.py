"""What a thermal camera's worker and the supervisor tell each other."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Measurement:
    """One frame."""

    at: float
    maxima_c: dict[str, dict[str, float]] = field(default_factory=dict)  # by part, then by phase
    ambient_c: float | None = None  # from the reference region or the file
    lack: str | None = None  # why it has no temperatures


@dataclass(frozen=True, slots=True)
class PictureRequest:
    folder: Path
    part: str
    phase: str
    caption: str
