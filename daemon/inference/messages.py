"""What travels to and from the detector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # the supervisor imports this too, and does without OpenCV
    from detectors.runtime.crops import Grey, Size
    from detectors.runtime.reading import Reading


@dataclass(frozen=True, slots=True)
class Request:
    number: int
    crops: Grey | None  # None asks only which model it is
    earthing: Sequence[bool]
    urgent: bool  # a switch is moving
    sent_at: float

    @property
    def count(self) -> int:
        return len(self.earthing)


@dataclass(frozen=True, slots=True)
class Answer:
    number: int
    readings: list[Reading]
    name: str
    sha256: str
    size: Size


@dataclass(slots=True)
class Pulse:
    """The detector's sign of life to the supervisor, with what it has done since the last."""

    batch_sizes: list[int] = field(default_factory=list)
    inference_s: list[float] = field(default_factory=list)
    queue_s: list[float] = field(default_factory=list)
