"""What carries, joins and surrounds the equipment. None of it is boxed."""

from itertools import pairwise

import numpy as np

from detectors.synthetic import clutter
from detectors.synthetic.chance import Rng, maybe, pick, scale
from detectors.synthetic.solids import (
    CENTRE,
    Finish,
    Solids,
    Vector,
    X,
    Y,
    Z,
    ball,
    bar,
    box,
    join,
    moved,
    rod,
    scaled,
    turned,
)


def conductor(start: Vector, way: Vector, end: Vector, sag: float, radius: float) -> Solids:
    """It leaves `start` along `way`, and hangs."""
    span = np.linalg.norm(end - start)
    t = np.linspace(0, 1, 11)[:, None] ** 1.5
    lead, belly = start + way * span * 0.18, (start + 2 * end) / 3 - Z * sag * span
    points = (1 - t) ** 3 * start + 3 * t * (1 - t) * ((1 - t) * lead + t * belly) + t**3 * end
    return join(*(rod(a, b, radius, Finish.CABLE) for a, b in pairwise(points.tolist())))


def truss(rng: Rng, half: float, length: float, thick: float) -> Solids:
    """A lattice from the origin up."""
    crossed, rungs = maybe(rng, 0.4), maybe(rng, 0.6)
    face = [bar((half, half, 0), (half, half, length), (thick * 1.7, thick * 1.7), Finish.STEEL)]
    bays = int(np.clip(length / (half * rng.uniform(1.6, 2.8)), 1, 20))
    for bay, (low, high) in enumerate(pairwise(np.linspace(0, length, bays + 1).tolist())):
        x = half * (-1) ** bay
        ends = [(x, -x, high), *[(-x, x, high)] * crossed, *[(x, -x, low)] * rungs]
        face += [bar((a, half, low), (b, half, z), (thick, thick), Finish.STEEL) for a, b, z in ends]
    return join(*(turned(join(*face), Z, degrees) for degrees in range(0, 360, 90)))


def girder(rng: Rng, half: float, length: float, thick: float) -> Solids:
    """A lattice along y, centred on the origin."""
    return moved(turned(truss(rng, half, length, thick), X, 90), Y * length / 2)


def pedestal(rng: Rng) -> Solids:
    """Under one piece, with its top at the origin."""
    half = rng.uniform(0.1, 0.24)
    plate = box(-Z * 0.03, (half * 1.2, half * 1.2, scale(rng, 0.012, 0.05)), Finish.STEEL)
    if maybe(rng, 0.55):
        return join(plate, moved(truss(rng, half, 2.5, scale(rng, 0.007, 0.018)), -Z * 2.53))
    return join(plate, rod(-Z * 3, -Z * 0.02, half * rng.uniform(0.4, 0.8), Finish.CONCRETE))


def frame(rng: Rng, half_length: float, xs: tuple[float, ...]) -> Solids:
    """Under all three phases: a beam along y at each x, on legs, with its top at the origin."""
    half = rng.uniform(0.05, 0.14)
    beam = (
        box((0, 0, 0), (half * rng.uniform(0.7, 1.3), half_length, half), Finish.STEEL)
        if maybe(rng, 0.65)
        else girder(rng, half * 1.3, half_length * 2, scale(rng, 0.008, 0.018))
    )
    leg = moved(pedestal(rng), -Z * half)
    parts = [moved(beam, (x, 0, -half)) for x in xs]
    parts += [moved(leg, Y * y * half_length) for y in pick(rng, ((0,), (-0.7, 0.7)))]
    if maybe(rng, 0.4):
        parts.append(moved(clutter.cabinet(rng), -Z * rng.uniform(0.5, 0.9)))
    return join(*parts)


def tank(rng: Rng) -> Solids:
    """A power transformer or a kiosk: fins, pipes, hatches and a conservator."""
    half = rng.uniform(0.4, 1.2, 3)
    parts = [box((0, 0, 0), half, Finish.WALL), box(Z * half[2], half * (1.08, 1.08, 0.03), Finish.STEEL)]
    for x in np.arange(rng.uniform(-1, 0) * half[0], rng.uniform(0, 1) * half[0], scale(rng, 0.05, 0.25)):
        parts.append(box((x, -half[1], 0), (0.015, 0.25, half[2] * 0.8), Finish.CASTING))
    for _ in range(rng.integers(3, 12)):
        at, finish = half * rng.uniform(-1, 1, 3) * (1, 0, 1) - Y * half[1], Finish(int(rng.integers(8)))
        if maybe(rng, 0.5):
            parts.append(box(at, rng.uniform(0.03, 0.25, 3), finish))
        else:
            parts.append(
                rod(at, at + pick(rng, (X, Z, -Z)) * rng.uniform(0.3, 2), scale(rng, 0.01, 0.1), finish)
            )
    if maybe(rng, 0.4):
        parts.append(moved(rod(-X * 0.6, X * 0.6, rng.uniform(0.15, 0.3), Finish.WALL), Z * (half[2] + 0.45)))
    return turned(join(*parts), Z, rng.normal(0, 40))


def gantry(rng: Rng) -> Solids:
    half, thick, length = rng.uniform(0.12, 0.35), scale(rng, 0.008, 0.022), rng.uniform(3, 7)
    tower = moved(truss(rng, half, rng.uniform(5, 7), thick), -Z * 5)
    towers = [moved(tower, Y * y * length / 2) for y in (-1, 1)]
    return join(girder(rng, half, length, thick), *towers)


def lines(rng: Rng) -> Solids:
    """Like conductors side by side, some with joints."""
    reach = np.array([rng.normal(0, 3), rng.normal(0, 3), rng.normal(0, 2)])
    radius = scale(rng, 0.004, 0.02)
    one = conductor(-reach, reach / np.linalg.norm(reach), reach, rng.uniform(0, 0.4), radius)
    if maybe(rng, 0.4):
        one = join(one, ball(one[rng.integers(3, 9), CENTRE], radius * rng.uniform(2, 5, 3), Finish.CONTACT))
    step = rng.normal(0, 0.3, 3)
    return join(*(moved(one, step * index) for index in range(rng.integers(1, 5))))


def mast(rng: Rng) -> Solids:
    return moved(truss(rng, rng.uniform(0.1, 0.4), rng.uniform(4, 9), scale(rng, 0.008, 0.025)), -Z * 4)


def anything(rng: Rng) -> Solids:
    kinds = (gantry, gantry, gantry, mast, mast, lines, lines, lines, lines, clutter.post)
    return turned(scaled(pick(rng, kinds)(rng), scale(rng, 0.6, 1.4)), Z, rng.uniform(0, 360))
