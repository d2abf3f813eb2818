"""Poles whose blades swing level, on turning insulators."""

from detectors.synthetic.chance import Rng, maybe, scale, side
from detectors.synthetic.fittings import Porcelain, arm, fingers, hood, terminal, turret
from detectors.synthetic.poles.pole import Pole, mounting
from detectors.synthetic.solids import Finish, Role, Solids, X, Z, box, cast_as, join, moved, rod, turned


def centre_break(rng: Rng) -> Pole:
    """Two arms meet in the middle, and swing a quarter turn to the same side."""
    boxed = maybe(rng, 0.25)
    radius = scale(rng, 0.045, 0.085) if maybe(rng, 0.8) else scale(rng, 0.08, 0.16)
    half = radius * (rng.uniform(0.4, 0.8) if boxed else rng.uniform(0.2, 0.42))
    depth = half * rng.uniform(1.3, 2.2) if boxed else radius * rng.uniform(0.9, 2.3)
    head = turret(rng, radius * (0.6 if boxed and maybe(rng, 0.7) else 1), depth)
    length = radius * rng.uniform(1.4, 2.6)
    meet = rng.uniform(0.46, 0.54)
    if maybe(rng, 0.15 if boxed else 0.8):
        socket = hood(rng, length, max(half * 1.3, radius * rng.uniform(0.5, 0.9)))
    else:
        socket = fingers(rng, length, half * rng.uniform(0.9, 1.4))
    plug = join(
        rod((-length * 0.7, 0, 0), (0, 0, 0), half * 0.7, Finish.CONTACT),
        rod((0, 0, -half * 1.2), (0, 0, half * 1.2), half * 0.8, Finish.CONTACT),
    )

    def half_pole(reach: float, contact: Solids) -> Solids:
        return join(
            cast_as(Role.HEAD, head),
            cast_as(Role.BLADE, arm(rng, reach - length * 0.3, half, boxed)),
            cast_as(Role.TIP, moved(contact, X * reach)),
        )

    left, right = half_pole(meet - length * 0.15, socket), half_pole(1 - meet, plug)
    swing = side(rng) * rng.uniform(86, 94)

    def moving(travel: float) -> Solids:
        return join(
            moved(turned(left, Z, swing * travel), -X / 2),
            moved(turned(right, Z, 180 - swing * travel), X / 2),
        )

    make = Porcelain.outdoor(rng, radius * rng.uniform(1.15, 1.7))
    base_z = -depth - rng.uniform(0.6, 1.05)
    if maybe(rng, 0.15):  # the insulators stand in a V on one bearing
        legs = [make.between((x, 0, -depth), (x / 4, 0, base_z)) for x in (-0.5, 0.5)]
        supports = join(*legs, box((0, 0, base_z - 0.06), (0.22, 0.1, 0.08), Finish.STEEL))
    else:
        supports = mounting(rng, make, (-0.5, 0.5), -depth, base_z)
    terminals = [moved(terminal(rng, radius, end), X * end / 2) for end in (-1, 1)]
    return Pole(join(supports, *terminals), moving, base_z)


def double_break(rng: Rng) -> Pole:
    """One bar on the middle insulator leaves a fixed contact at each end."""
    radius = scale(rng, 0.03, 0.06)
    half, depth = radius * rng.uniform(0.28, 0.5), radius * rng.uniform(1.2, 2)
    wing = join(
        cast_as(Role.BLADE, arm(rng, 0.43, half, maybe(rng, 0.2))),
        cast_as(Role.TIP, box((0.45, 0, 0), (0.03, half * 0.6, half * 1.2), Finish.CONTACT)),
    )
    hub = box((0, 0, 0), (radius * rng.uniform(1, 2), radius * 0.8, radius * 0.7), Finish.CASTING)
    blade = join(wing, turned(wing, Z, 180), cast_as(Role.HEAD, hub, turret(rng, radius * 0.8, depth)))
    contact = hood(rng, radius * 2, radius * 0.8) if maybe(rng, 0.5) else fingers(rng, radius * 2, half * 1.6)
    jaw = moved(cast_as(Role.HEAD, turret(rng, radius, depth), moved(contact, X * radius)), -X / 2)
    base_z = -depth - rng.uniform(0.45, 0.75)
    make = Porcelain.outdoor(rng, radius * rng.uniform(1.15, 1.6))
    fixed = join(
        jaw,
        turned(jaw, Z, 180),
        mounting(rng, make, (-0.5, 0, 0.5), -depth, base_z),
        *(moved(terminal(rng, radius, end), X * end / 2) for end in (-1, 1)),
    )
    swing = side(rng) * rng.uniform(68, 80)
    return Pole(fixed, lambda travel: turned(blade, Z, swing * travel), base_z)
