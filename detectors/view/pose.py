"""How a picture lies against the reference, and how much of that may be followed."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import log, radians

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.boxes import Region
from detectors.view.grid import HEIGHT, WIDTH, centre

MAX_ROLL = radians(6.5)
MAX_ZOOM = log(1.05)
MAX_SHIFT = 0.15 * WIDTH
SHAKE = 0.03 * WIDTH  # followed however small the regions are, unless they lie closer together
STILL = 0.2  # cells; a smaller move is noise in the estimate
MAX_OVERHANG = 0.1  # of a region's size, so that one drawn up to the border survives a shake

_MIDDLE = complex(WIDTH - 1, HEIGHT - 1) / 2
_QUARTERS = [complex(x * WIDTH, y * HEIGHT) / 4 for x in (-1, 1) for y in (-1, 1)]


@dataclass(frozen=True, slots=True)
class Pose:
    """Takes a point z of the reference to `twist * z + shift`, with points as in `grid.centre`."""

    twist: complex = 1  # its size is the zoom and its angle the roll
    shift: complex = 0

    def __call__(self, point: complex) -> complex:
        return self.twist * point + self.shift

    def then(self, other: "Pose") -> "Pose":
        return Pose(other.twist * self.twist, other(self.shift))

    def inverse(self) -> "Pose":
        return Pose(1 / self.twist, -self.shift / self.twist)

    def distance(self, other: "Pose") -> float:
        """How far apart, in cells, the two poses put the middle half of the picture."""
        return max(abs(self(point) - other(point)) for point in _QUARTERS)

    def pull_back(self, layer: NDArray[np.float32]) -> NDArray[np.float32]:
        """A layer on the picture's grid, laid over the reference's grid; zero where it has nothing."""
        twist, shift = self.twist, self(-_MIDDLE) + _MIDDLE
        matrix = np.array([[twist.real, -twist.imag, shift.real], [twist.imag, twist.real, shift.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return np.asarray(cv2.warpAffine(layer, matrix.astype(np.float64), (WIDTH, HEIGHT), flags=flags))

    def place(self, region: Region) -> Region:
        """Where a region lies in the picture. It keeps its size, and stops at the border."""
        x0, y0, x1, y1 = region
        dx, dy = self._offset(region)
        dx, dy = min(max(dx, -x0), 1 - x1), min(max(dy, -y0), 1 - y1)
        return x0 + dx, y0 + dy, x1 + dx, y1 + dy

    def can_follow(self, regions: Sequence[Region]) -> bool:
        """Whether the move is small enough to be sure that each region still holds its own pole."""
        change = cmath.log(self.twist)
        return (
            abs(change.real) <= MAX_ZOOM
            and abs(change.imag) <= MAX_ROLL
            and abs(self.shift) <= MAX_SHIFT
            and all(map(self._keeps, regions, _reaches(tuple(regions))))
        )

    def _offset(self, region: Region) -> tuple[float, float]:
        move = self(centre(region)) - centre(region)
        return move.real / WIDTH, move.imag / HEIGHT

    def _keeps(self, region: Region, reach: float) -> bool:
        x0, y0, x1, y1 = region
        dx, dy = self._offset(region)
        return (
            abs(self(centre(region)) - centre(region)) <= reach
            and max(-x0 - dx, x1 + dx - 1) <= MAX_OVERHANG * (x1 - x0)
            and max(-y0 - dy, y1 + dy - 1) <= MAX_OVERHANG * (y1 - y0)
        )


@lru_cache(maxsize=64)  # every frame asks, and the work grows with the square of the regions
def _reaches(regions: tuple[Region, ...]) -> list[float]:
    return [_reach(region, regions) for region in regions]


def _reach(region: Region, regions: Sequence[Region]) -> float:
    """Half the pitch of the poles: beyond it, a look-alike neighbour is nearer than the pole itself."""
    x0, y0, x1, y1 = region
    # A neighbour without a region is taken to stand at least a region's length away.
    pitch = max((x1 - x0) * WIDTH, (y1 - y0) * HEIGHT, 2 * SHAKE)
    for other in regions:
        # A pole's region and its own sweep region hold one pole, not two.
        if not (_holds_centre(region, other) or _holds_centre(other, region)):
            pitch = min(pitch, abs(centre(other) - centre(region)))
    return pitch / 2


def _holds_centre(region: Region, other: Region) -> bool:
    return all(region[axis] <= (other[axis] + other[axis + 2]) / 2 <= region[axis + 2] for axis in (0, 1))
