"""One pole of any type, and the steelwork under the outdoor ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from detectors.synthetic.chance import Rng, maybe
from detectors.synthetic.fittings import Porcelain
from detectors.synthetic.solids import Finish, Solids, bar, join, rod


@dataclass(frozen=True, slots=True)
class Pole:
    """The middle of the closed path is the origin, and z is up."""

    fixed: Solids
    moving: Callable[[float], Solids]  # from closed (0) to open (1)
    base_z: float  # where it meets its supports
    upright: bool = False  # the closed path runs along z, not x

    def at(self, travel: float) -> Solids:
        return join(self.fixed, self.moving(travel))


def mounting(rng: Rng, make: Porcelain, xs: Sequence[float], top_z: float, base_z: float) -> Solids:
    """Insulators on a beam, its drive rod, and sometimes a parked earthing blade."""
    beam_z = base_z - 0.1
    left, right = min(xs) - 0.15, max(xs) + 0.15
    parts = [
        bar((left, 0, beam_z), (right, 0, beam_z), (make.radius, 0.04), Finish.STEEL),
        rod((left, 0.12, base_z - 0.03), (right, 0.12, base_z - 0.03), 0.01, Finish.STEEL),
    ]
    for x in xs:
        parts += [
            make.between((x, 0, top_z), (x, 0, base_z)),
            rod((x, 0, base_z), (x, 0, beam_z), make.radius * 0.8, Finish.CASTING),
        ]
    if maybe(rng, 0.3):
        hinge = (xs[0], -0.16, base_z)
        parts += [
            rod(hinge, (xs[0] + top_z - base_z, -0.16, base_z + 0.03), 0.013, Finish.CONTACT),
            bar((xs[0], 0, top_z), (xs[0], -0.18, top_z), (0.02, 0.012), Finish.CASTING),
        ]
    return join(*parts)
