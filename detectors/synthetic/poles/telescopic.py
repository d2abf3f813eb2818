"""Poles whose jointed arms fold, so that the tip moves along the closed path."""

from collections.abc import Callable

from detectors.synthetic.chance import Rng, scale
from detectors.synthetic.fittings import Porcelain, arm, fingers
from detectors.synthetic.poles.hinged import HINGE, outdoor_ends
from detectors.synthetic.poles.pole import Pole, mounting
from detectors.synthetic.solids import (
    Finish,
    Role,
    Solids,
    X,
    Y,
    Z,
    box,
    cast_as,
    join,
    moved,
    rod,
    rotation,
    turned,
)

FOLDED_DEGREES = 84


def _knee_arm(rng: Rng, half: float) -> Callable[[float], Solids]:
    """Two links from the hinge along +x. The argument is the lower link's angle towards +z."""
    knee = rod((0.5, -half * 1.8, 0), (0.5, half * 1.8, 0), half * rng.uniform(1.6, 2.6), Finish.CASTING)
    lower = cast_as(Role.BLADE, arm(rng, 0.5, half * rng.uniform(1, 1.4), False), knee)
    upper = join(
        cast_as(Role.BLADE, arm(rng, 0.44, half, False)),
        cast_as(Role.TIP, moved(fingers(rng, 0.11, half * 1.2), X * 0.47)),
    )

    def folded(degrees: float) -> Solids:
        joint = rotation(Y, -degrees) @ X / 2
        return moved(join(turned(lower, Y, -degrees), moved(turned(upper, Y, degrees), joint)), HINGE)

    return folded


def _under_busbar(rng: Rng, radius: float) -> tuple[Solids, float]:
    """A gear case on its insulators and the contact that hangs above it, and the height of the base."""
    hang = rng.uniform(0.12, 0.3)
    case = box((0, 0, -0.54), (radius * rng.uniform(1.3, 2.4), radius, radius * 0.9), Finish.CASTING)
    stirrup = join(
        rod((0, -0.1, 0.5), (0, 0.1, 0.5), 0.014, Finish.CONTACT),
        box((0, 0, 0.53), (rng.uniform(0.03, 0.07), 0.03, 0.018), Finish.CASTING),
    )
    base_z = -0.6 - rng.uniform(0.6, 0.9)
    busbar = rod((-9, 0, 0.5 + hang), (9, 0, 0.5 + hang), scale(rng, 0.012, 0.03), Finish.CABLE)
    fixed = join(
        cast_as(Role.HEAD, case, stirrup),
        busbar,
        *(rod((0, 0, 0.52), (x, 0, 0.5 + hang), 0.006, Finish.CABLE) for x in (-hang / 2, hang / 2)),
        mounting(rng, Porcelain.outdoor(rng, radius * 1.3), (0,), -0.58, base_z),
        Porcelain.outdoor(rng, radius * 0.7).between((radius * 2.3, 0, -0.58), (radius * 2.3, 0, base_z)),
    )
    return fixed, base_z


def single_arm_horizontal(rng: Rng) -> Pole:
    radius = scale(rng, 0.04, 0.07)
    half = radius * rng.uniform(0.28, 0.45)
    fixed, base_z = outdoor_ends(rng, radius, half)
    folded = _knee_arm(rng, half)
    return Pole(fixed, lambda travel: folded(FOLDED_DEGREES * travel), base_z)


def single_arm_vertical(rng: Rng) -> Pole:
    radius = scale(rng, 0.045, 0.07)
    fixed, base_z = _under_busbar(rng, radius)
    folded = _knee_arm(rng, radius * rng.uniform(0.28, 0.45))
    return Pole(fixed, lambda travel: turned(folded(FOLDED_DEGREES * travel), Y, -90), base_z, True)


def double_arm_vertical(rng: Rng) -> Pole:
    """A pantograph: two knee arms, mirrored, that stand as a slim diamond when closed."""
    radius = scale(rng, 0.045, 0.07)
    fixed, base_z = _under_busbar(rng, radius)
    folded = _knee_arm(rng, radius * rng.uniform(0.2, 0.32))
    closed_degrees = rng.uniform(6, 13)

    def moving(travel: float) -> Solids:
        one = turned(folded(closed_degrees + (FOLDED_DEGREES - closed_degrees) * travel), Y, -90)
        return join(one, turned(one, Z, 180))

    return Pole(fixed, moving, base_z, True)
