"""A three-pole switch, where cameras look at it from, and the regions that an installer would draw."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from detectors.synthetic.camera import Camera, Window
from detectors.synthetic.chance import Rng, maybe, pick, scale
from detectors.synthetic.poles import INDOOR, TYPES
from detectors.synthetic.poles.pole import Pole
from detectors.synthetic.solids import Role, Solids, Vector, X, Y, Z, join, moved, playing

POLE_NAMES = ("A", "B", "C")
SWEEP_STEPS = np.linspace(0, 1, 5)


@dataclass(frozen=True, slots=True)
class Switch:
    type: str
    pole: Pole
    origins: Vector  # one row a pole

    @classmethod
    def random(cls, rng: Rng, switch_type: str) -> "Switch":
        spacing = rng.uniform(0.55, 0.95) if switch_type == INDOOR else rng.uniform(1, 2)
        return cls(switch_type, TYPES[switch_type](rng), np.outer((-1, 0, 1), Y * spacing))

    @property
    def path(self) -> Vector:
        """The direction of the closed blade."""
        return np.asarray(Z if self.pole.upright else X)

    def pole_at(self, index: int, travel: float) -> Solids:
        return moved(self.pole.at(travel), self.origins[index])

    def at(self, travels: Sequence[float]) -> Solids:
        return join(*(self.pole_at(index, travel) for index, travel in enumerate(travels)))

    def outline(self, camera: Camera, index: int, travels: Sequence[float] | Vector = (0,)) -> Window:
        """The box around a pole's heads and blade: its region when closed, its sweep over SWEEP_STEPS."""
        poses = join(*(self.pole_at(index, travel) for travel in travels))
        return camera.around(playing(poses, Role.HEAD, Role.BLADE, Role.TIP))

    def off_axis_degrees(self, camera: Camera, index: int) -> float:
        """The angle between the line of sight and the closed blade: 0 is end-on, 90 is side-on."""
        sight = self.origins[index] - camera.position
        return float(np.degrees(np.arccos(abs(sight @ self.path) / np.linalg.norm(sight))))


def any_viewpoint(rng: Rng, switch_type: str, target: Vector) -> Camera:
    """From the ground or a mast, square on or oblique, near or far."""
    if switch_type == INDOOR:  # the room is on the -x side
        azimuth = 90 + rng.uniform(-88, 88)
        return Camera.aimed(target, azimuth, rng.normal(0, 20), scale(rng, 2, 8), rng.normal(0, 5))
    azimuth = rng.uniform(-1, 1) * (50 if maybe(rng, 0.8) else 72) + 180 * rng.integers(2)
    elevation = (
        rng.normal(4, 8) if maybe(rng, 0.45) else rng.uniform(*pick(rng, ((10, 42), (10, 42), (-42, 0))))
    )
    return Camera.aimed(target, azimuth, elevation, scale(rng, 3, 20), rng.normal(0, 3))
