"""One taught picture."""

from dataclasses import dataclass
from typing import Literal

from detectors.runtime.crops import Grey
from detectors.runtime.reading import Reading

End = Literal["open", "closed"]
OPPOSITE: dict[End, End] = {"open": "closed", "closed": "open"}


@dataclass(frozen=True, slots=True, eq=False)
class Example:
    position: End
    crop: Grey  # from `crops.cut`, at the reader's size
    reading: Reading  # the present model's, untaught

    @property
    def misread(self) -> bool:
        return self.reading.position == OPPOSITE[self.position]


def is_risky(position: End, earthing: bool) -> bool:
    """Whether someone might start work on the strength of this answer."""
    return position == "open" or earthing
