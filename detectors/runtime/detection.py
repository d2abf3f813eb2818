"""One thing found in a picture."""

from dataclasses import dataclass

from detectors.runtime.boxes import Box

POSITIONS = ("open", "closed", "intermediate")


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
