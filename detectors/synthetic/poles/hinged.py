"""Poles with one rigid blade that lifts out of a jaw."""

import numpy as np

from detectors.synthetic.chance import Rng, maybe, pick, scale
from detectors.synthetic.fittings import Porcelain, arm, bolts, fingers, terminal, turret
from detectors.synthetic.poles.pole import Pole, mounting
from detectors.synthetic.solids import (
    Finish,
    Role,
    Solids,
    X,
    Y,
    Z,
    bar,
    box,
    cast_as,
    join,
    moved,
    rod,
    rotation,
    turned,
)

HINGE = -X / 2


def outdoor_ends(rng: Rng, radius: float, half: float) -> tuple[Solids, float]:
    """A hinge housing and a jaw on their insulators, and the height of their base."""
    depth = radius * rng.uniform(1.1, 2)
    drive_x = -0.5 - radius * rng.uniform(2.8, 4) if maybe(rng, 0.6) else -0.5
    back = (drive_x - radius, 0, -depth / 3)
    housing = bar(back, (radius - 0.5, 0, -depth / 3), (radius * 0.7, depth * 0.65), Finish.CASTING)
    jaw = join(
        box((0, 0, -depth * 0.7), (radius * 1.2, radius * 0.8, depth * 0.3), Finish.CASTING),
        turned(fingers(rng, depth * 1.8, half * 1.6), Y, -90),
    )
    heads = cast_as(Role.HEAD, moved(turret(rng, radius * 0.9, depth), HINGE), moved(jaw, -HINGE))
    base_z = -depth - rng.uniform(0.55, 1)
    make = Porcelain.outdoor(rng, radius * rng.uniform(1.1, 1.6))
    fixed = join(
        heads,
        housing,
        mounting(rng, make, sorted({drive_x, -0.5, 0.5}), -depth, base_z),
        moved(terminal(rng, radius, -1), X * drive_x),
        moved(terminal(rng, radius, 1), -HINGE - Z * depth),
    )
    return fixed, base_z


def vertical_break(rng: Rng) -> Pole:
    radius = scale(rng, 0.04, 0.09)
    half = radius * rng.uniform(0.25, 0.45)
    fixed, base_z = outdoor_ends(rng, radius, half)
    blade = join(
        cast_as(Role.BLADE, arm(rng, 0.94, half, maybe(rng, 0.25))),
        cast_as(Role.TIP, box((0.99, 0, 0), (0.06, half * 1.1, half * 0.7), Finish.CONTACT)),
    )
    swing = rng.uniform(76, 90)
    return Pole(fixed, lambda travel: moved(turned(blade, Y, -swing * travel), HINGE), base_z)


def knife(rng: Rng) -> Pole:
    """An indoor twin-bar blade on a wall frame, hinged at the bottom and pushed by an insulating rod."""
    apart, tall = scale(rng, 0.018, 0.075), scale(rng, 0.018, 0.06)
    thick = scale(rng, 0.005, 0.02)
    lift, height = tall + rng.uniform(0.02, 0.1), rng.uniform(0.3, 0.6)
    wall_z = -lift - height
    make = Porcelain.indoor(rng, rng.uniform(0.075, 0.15))
    blade = _twin_bars(rng, apart, tall, thick)
    shaft = np.array([rng.uniform(-0.25, 0.15), 0, wall_z + rng.uniform(-0.03, 0.08)])
    parts = [rod(shaft - Y / 2, shaft + Y / 2, rng.uniform(0.012, 0.03), Finish.STEEL)]
    for end in (-1, 1):
        x = end * 0.5
        palm = (x + end * rng.uniform(0.1, 0.2), 0, -lift + 0.01)
        parts += [
            make.between((x, 0, -lift - 0.02), (x, 0, wall_z)),
            bar((x, -0.5, wall_z), (x, 0.5, wall_z), (rng.uniform(0.03, 0.08), 0.015), Finish.STEEL),
            bar((x, 0, -lift), palm, (rng.uniform(0.03, 0.07), 0.01), Finish.CONTACT),
            bolts((x, 0, -lift), palm, 3, Z * 0.025, 0.012, Finish.DARK),
            cast_as(Role.HEAD, moved(_knife_contact(rng, apart, tall, lift, make.radius), X * x)),
        ]
        if maybe(rng, 0.7):
            far = (end * 2, rng.normal(0, 0.1), -lift + rng.normal(0, 0.3))
            parts.append(
                bar(palm, far, (rng.uniform(0.03, 0.06), 0.008), pick(rng, (Finish.ARM, Finish.CABLE)))
            )
    for _ in range(pick(rng, (0, 1, 1, 2))):  # frame bars that run behind the gap, as a blade would
        y, z = rng.uniform(-0.4, 0.4), wall_z + pick(rng, (0, 0, rng.uniform(0, height * 0.7)))
        parts.append(bar((-0.7, y, z), (0.7, y, z), (scale(rng, 0.006, 0.04), 0.01), Finish.STEEL))
    pusher = Porcelain.indoor(rng, make.radius * rng.uniform(0.45, 0.95))
    pin = X * rng.uniform(0.25, 0.6)
    crank = rng.uniform(0.08, 0.25)
    swing = rng.uniform(50, 66)

    def moving(travel: float) -> Solids:
        top = HINGE + rotation(Y, -swing * travel) @ pin
        foot = shaft + rotation(Y, -100 * travel) @ X * crank
        return join(
            moved(turned(blade, Y, -swing * travel), HINGE),
            rod(foot, top, 0.014, Finish.STEEL),
            bar(shaft, foot, (0.012, 0.025), Finish.STEEL),
            pusher.between(foot + (top - foot) * 0.12, foot + (top - foot) * 0.85),
        )

    # Built lying on its back like the others, then stood up to face -x.
    return Pole(turned(join(*parts), Y, -90), lambda travel: turned(moving(travel), Y, -90), wall_z, True)


def _twin_bars(rng: Rng, apart: float, tall: float, thick: float) -> Solids:
    over = rng.uniform(0.03, 0.09)
    parts, tips = [], []
    channel, plate = maybe(rng, 0.4), pick(rng, (Finish.ARM, Finish.CONTACT, Finish.CASTING))
    for y in (-apart, apart):
        parts.append(bar((-over, y, 0), (1 + over, y, 0), (thick, tall), Finish.ARM))
        if channel:
            parts += [bar((0, y * 1.2, z), (1, y * 1.2, z), (thick * 2, 0.005), plate) for z in (-tall, tall)]
        tips.append(box((0.97, y, 0), (over + 0.03, thick * 1.5, tall * 0.9), plate))
    for x in (0, rng.uniform(0.1, 0.25), rng.uniform(0.35, 0.6), rng.uniform(0.75, 0.9), 1 + over * 0.7):
        if maybe(rng, 0.8):
            reach = Y * (apart + thick + rng.uniform(0.005, 0.03))
            finish = pick(rng, (Finish.DARK, Finish.STEEL, Finish.ARM))
            parts.append(rod(X * x - reach, X * x + reach, rng.uniform(0.007, 0.018), finish))
    return join(cast_as(Role.BLADE, *parts), cast_as(Role.TIP, *tips))


def _knife_contact(rng: Rng, apart: float, tall: float, lift: float, radius: float) -> Solids:
    tongue = (rng.uniform(0.008, 0.055), apart * rng.uniform(0.3, 0.9), (lift + tall) / 2)
    cap = pick(rng, (Finish.CASTING, Finish.PORCELAIN, Finish.CONTACT))
    return join(
        box((0, 0, (tall - lift) / 2), tongue, Finish.CONTACT),
        rod((0, 0, -lift - 0.03), (0, 0, -lift), radius * rng.uniform(0.5, 0.8), cap),
    )


def earthing(rng: Rng) -> Pole:
    """A rod that swings up from the base of an insulator into a contact beside its top."""
    radius, half = scale(rng, 0.05, 0.09), scale(rng, 0.013, 0.024)
    post_x = -radius * 1.3 - rng.uniform(0.1, 0.2)
    jaw = join(
        bar((post_x, 0, 0.52), (0.02, 0, 0.52), (0.03, 0.015), Finish.CASTING),
        moved(fingers(rng, 0.11, half * 1.7), Z * 0.48),
    )
    bearing = box((0, 0, -0.52), (0.06, 0.05, 0.05), Finish.CASTING)
    fixed = join(
        cast_as(Role.HEAD, jaw, bearing),
        mounting(rng, Porcelain.outdoor(rng, radius * 1.3), (post_x,), 0.45, -0.48),
        moved(join(turret(rng, radius, 0.07), terminal(rng, radius, -1)), (post_x, 0, 0.52)),
    )
    blade = join(
        cast_as(Role.BLADE, arm(rng, 0.92, half, False)),
        cast_as(Role.TIP, box((0.96, 0, 0), (0.05, half * 0.6, half * 1.3), Finish.CONTACT)),
    )
    swing = rng.uniform(80, 90)
    return Pole(fixed, lambda travel: moved(turned(blade, Y, swing * travel - 90), -Z / 2), -0.48, True)
