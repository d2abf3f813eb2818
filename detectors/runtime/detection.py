"""One thing found in a picture."""

from dataclasses import dataclass

POSITIONS = ("open", "closed", "intermediate")

Box = tuple[float, float, float, float]  # x0, y0, x1, y1 in pixels


def position_of(label: str) -> str | None:
    """The position that a label such as `centre-break-open` or `Knife_Closed` ends in, if any."""
    ending = label.lower().replace("_", " ").replace("-", " ").rpartition(" ")[2]
    return ending if ending in POSITIONS else None


@dataclass(frozen=True, slots=True)
class Detection:
    label: str
    score: float
    box: Box

    @property
    def position(self) -> str | None:
        return position_of(self.label)
