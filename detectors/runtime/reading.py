"""What the reader says of one crop."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Verdict = Literal["open", "closed", "intermediate", "unknown"]


@dataclass(frozen=True, slots=True)
class Reading:
    position: Verdict  # by the model's own thresholds
    scores: dict[str, float]  # by class name; they sum to one
    travel: float  # the blade's estimated way from closed (0) to open (1)
    blade: NDArray[np.float16]  # a coarse map over the crop: the chance that a cell shows the blade
    features: NDArray[np.float16]  # the network's description of the crop: channels, rows, columns
    clarity: float = 1.0  # how sure that map is of the cells that it marks, from 0 to 1
    gap_clear: bool = False  # its score would do for "open", if the blade showed clearly
