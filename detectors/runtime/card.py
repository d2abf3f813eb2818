"""What the file of a box-finding model says about itself."""

from collections.abc import Sequence
from typing import Annotated, Literal

from pydantic import BaseModel, Field, NonNegativeInt, PositiveInt

from detectors.runtime.boxes import Size
from detectors.runtime.detection import Detection
from detectors.runtime.fitting import Layout, size_within

INPUT = "pictures"  # bytes: pictures, rows, columns, channels
OUTPUTS = ("boxes", "scores")  # of each picture's best anchors

Share = Annotated[float, Field(gt=0, le=1)]


class BoxThresholds(BaseModel, frozen=True):
    score: Share  # the least that is reported
    open: float = 0  # a higher one for an open pole, since that is the dangerous error
    overlap: Share  # boxes with a greater IoU are of one thing


class Card(BaseModel, frozen=True):
    network: str
    settings: dict[str, object]
    classes: tuple[str, ...]
    size: tuple[PositiveInt, PositiveInt]
    channels: Literal[1, 3]
    stride: NonNegativeInt  # the input's sides are multiples of this; if 0, the input is always `size`
    scales: tuple[Share, ...] = (1,)  # a further, smaller look finds things larger than those in training
    heat: bool = False  # it sees a thermogram with its palette undone
    thresholds: BoxThresholds
    provenance: dict[str, object] = {}

    @property
    def min_score(self) -> float:
        return self.thresholds.score

    def reports(self, detection: Detection, min_score: float | None) -> bool:
        """A `min_score` takes the place of both thresholds."""
        if min_score is None:
            min_score = max(self.min_score, self.thresholds.open * (detection.position == "open"))
        return detection.score >= min_score

    def fitting(self, size: Size) -> Size:
        """The size at which the model sees a picture of this size."""
        return size_within(size, self.size, enlarge=not self.stride)

    def layouts(self, size: Size, scales: Sequence[float]) -> tuple[Layout, ...]:
        width, height = self.fitting(size)
        sizes = [(max(round(width * scale), 1), max(round(height * scale), 1)) for scale in scales]
        return tuple(
            Layout((w, h), (w + -w % self.stride, h + -h % self.stride) if self.stride else self.size)
            for w, h in sizes
        )
