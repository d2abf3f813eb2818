"""What a rendered crop should be read as."""

from typing import NamedTuple

import numpy as np

END_ON_DEGREES = 16  # nearer to the blade's own axis than this, the heads hide the gap
# Between each pair, the label fades from one position to the next: no picture shows a sharp line there.
LEAVES_CLOSED = (0.03, 0.14)
REACHES_OPEN = (0.68, 0.88)
ROOT_ONLY = (0.2, 0.4)  # of the blade
# Shares of the region's length. Whatever stands in front may hide a blade, so "open" fades first.
HIDES_OPEN = (0.08, 0.3)
HIDES_ALL = (0.3, 0.5)


class Label(NamedTuple):
    """The first four are the reader's classes, and sum to one."""

    open: float
    closed: float
    intermediate: float
    no_switch: float
    travel: float

    @property
    def likeliest(self) -> str:
        return self._fields[int(np.argmax(self[:-1]))]

    def behind(self, hidden: float) -> "Label":
        """The label of the same pole behind an obstacle."""
        opened = self.open * float(np.interp(hidden, HIDES_OPEN, (1, 0)))
        kept = float(np.interp(hidden, HIDES_ALL, (1, 0)))
        closed, between = self.closed * kept, self.intermediate * kept
        return Label(opened, closed, between, 1 - opened - closed - between, self.travel)


NO_POLE = Label(0, 0, 0, 1, 0)


def label_for(travel: float, kept: float = 1) -> Label:
    """`kept` is the share of the blade still in the region. With only its root left, the gap is clear."""
    closed = float(np.interp(travel, LEAVES_CLOSED, (1, 0)))
    clear = (1 - closed) * float(np.interp(kept, ROOT_ONLY, (1, 0)))
    opened = max(clear, float(np.interp(travel, REACHES_OPEN, (0, 1))))
    return Label(opened, closed, 1 - opened - closed, 0, travel)
