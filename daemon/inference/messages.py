"""What travels to and from the detector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # the supervisor imports this too, and does without OpenCV
    from detectors.runtime.boxes import Size
    from detectors.runtime.crops import Grey

READER = "reader"
CROPS_A_PICTURE = 4  # what a whole picture counts for in a batch


@dataclass(frozen=True, slots=True)
class Request:
    number: int
    model: str  # READER, or the name or path of a model that finds boxes
    pictures: Sequence[Grey]  # with none, it only asks which model that is
    earthing: Sequence[bool]  # for the reader
    urgent: bool  # a switch is moving
    sent_at: float

    @property
    def load(self) -> int:
        return len(self.pictures) * (1 if self.model == READER else CROPS_A_PICTURE)


@dataclass(frozen=True, slots=True)
class Answer:
    number: int
    results: list[Any]  # for each picture, a reading or a list of detections
    name: str
    sha256: str
    size: Size


@dataclass(frozen=True, slots=True)
class Refusal:
    """That model cannot be used. The others go on."""

    number: int
    why: str


@dataclass(slots=True)
class Pulse:
    """The detector's sign of life to the supervisor, with what it has done since the last."""

    batch_sizes: list[int] = field(default_factory=list)
    inference_s: list[float] = field(default_factory=list)
    queue_s: list[float] = field(default_factory=list)
