"""Everything in a yard that is not a switch. Each stands upright, with its working height at the origin."""

from itertools import pairwise

import numpy as np

from detectors.synthetic.chance import Rng, maybe, pick, scale
from detectors.synthetic.fittings import Porcelain
from detectors.synthetic.solids import (
    Finish,
    Solids,
    X,
    Y,
    Z,
    ball,
    bar,
    box,
    cable,
    join,
    moved,
    rod,
    turned,
)

FOOT_Z = -4.0  # below any ground


def post(rng: Rng) -> Solids:
    radius, top = scale(rng, 0.025, 0.14), (0, 0, rng.uniform(0.3, 3))
    finish = pick(rng, (Finish.CONCRETE, Finish.STEEL))
    if maybe(rng, 0.7):
        return rod(Z * FOOT_Z, top, radius, finish)
    return bar(Z * FOOT_Z, top, (radius, radius), finish)


def bushing(rng: Rng) -> Solids:
    """A post insulator, arrester or instrument transformer."""
    radius, length = scale(rng, 0.05, 0.17), rng.uniform(0.6, 1.4)
    cap = radius * scale(rng, 0.3, 3)
    parts = [
        Porcelain.outdoor(rng, radius).between((0, 0, 0), (0, 0, -length)),
        rod((0, 0, 0), (0, 0, cap), radius * rng.uniform(0.6, 1.2), Finish.CASTING),
        box((0, 0, -length - 0.1), (radius * 1.3, radius * 1.3, 0.1), Finish.STEEL),
        rod(Z * FOOT_Z, (0, 0, -length), radius * 0.7, Finish.CONCRETE),
    ]
    if maybe(rng, 0.5):
        parts.append(cable(Z * cap, rng.normal(0, 0.4, 3), rng.normal(0, 1, 3) + Z, scale(rng, 0.004, 0.014)))
    if maybe(rng, 0.25):
        parts.append(corona_ring(rng))
    return join(*parts)


def corona_ring(rng: Rng) -> Solids:
    radius, tube = rng.uniform(0.15, 0.35), rng.uniform(0.008, 0.03)
    angles = np.linspace(0, 2 * np.pi, 15)
    points = radius * np.column_stack((np.cos(angles), np.sin(angles), 0 * angles))
    rim = [rod(a, b, tube, Finish.ARM) for a, b in pairwise(points)]
    return join(*rim, *(rod(Z * 0.08, point, tube / 2, Finish.ARM) for point in points[::4]))


def lattice(rng: Rng) -> Solids:
    half, thick = rng.uniform(0.1, 0.45), scale(rng, 0.005, 0.025)
    face = [bar((half, half, FOOT_Z), (half, half, 3), (thick * 1.6, thick * 1.6), Finish.STEEL)]
    for step, (low, high) in enumerate(pairwise(np.arange(-2.5, 3, max(half * 2, 0.4)))):
        x = half * (-1) ** step
        face.append(bar((x, half, low), (-x, half, high), (thick, thick), Finish.STEEL))
        face.append(bar((x, half, low), (-x, half, low), (thick, thick), Finish.STEEL))
    return join(*(turned(join(*face), Z, degrees) for degrees in range(0, 360, 90)))


def busbar(rng: Rng) -> Solids:
    """An unbroken tube, often on insulators: what most looks like a closed blade."""
    tube = rod(-4 * X, 4 * X, scale(rng, 0.01, 0.06), pick(rng, (Finish.ARM, Finish.CABLE, Finish.STEEL)))
    support = moved(bushing(rng), -Z * 0.08)
    return join(tube, *(moved(support, X * x) for x in rng.uniform(-1.5, 1.5, rng.integers(3))))


def wires(rng: Rng) -> Solids:
    end = np.array([rng.uniform(0.2, 3), 0, rng.normal(0, 1.2)])
    one = cable(-end, rng.normal(0, 0.35, 3), end, scale(rng, 0.003, 0.014))
    step = rng.normal(0, 0.08, 3)
    return join(*(moved(one, step * index) for index in range(rng.integers(1, 4))))


def insulator_string(rng: Rng) -> Solids:
    """Lies at any angle, as on a gantry or through a wall."""
    end = X * rng.uniform(0.3, 1.2)
    string = join(Porcelain.outdoor(rng, scale(rng, 0.04, 0.14)).between(-end, end), wires(rng))
    return turned(string, Y, rng.uniform(-60, 60))


def cabinet(rng: Rng) -> Solids:
    half = rng.uniform(0.08, 0.4, 3)
    return join(
        box((0, 0, 0), half, pick(rng, (Finish.STEEL, Finish.CASTING, Finish.CONCRETE))),
        box(Z * half[2], (half[0] * 1.1, half[1] * 1.1, 0.015), Finish.STEEL),
        box(-Y * half[1], half * (0.3, 0.05, 0.2), Finish.DARK),
        rod(Z * FOOT_Z, (0, 0, 0), 0.04, Finish.STEEL),
    )


def railing(rng: Rng) -> Solids:
    radius, pitch = scale(rng, 0.005, 0.02), scale(rng, 0.1, 0.7)
    rails = [rod((-2, 0, z), (2, 0, z), radius, Finish.STEEL) for z in (0, -0.25, -0.5)]
    return join(*rails, *(rod((x, 0, 0), (x, 0, -1), radius, Finish.STEEL) for x in np.arange(-2, 2, pitch)))


def person() -> Solids:
    """One span tall, in a helmet, with the chest at the origin."""
    limbs = [rod((x, 0, -0.2), (x * 1.6, 0, -0.7), 0.045, Finish.DARK) for x in (-0.05, 0.05)]
    limbs += [rod((x, 0, 0.1), (x * 1.25, 0, -0.22), 0.032, Finish.CLOTHING) for x in (-0.12, 0.12)]
    return join(
        *limbs,
        ball((0, 0, -0.04), (0.125, 0.08, 0.23), Finish.CLOTHING),
        ball((0, 0, 0.22), (0.05, 0.055, 0.065), Finish.CONTACT),
        ball((0, 0, 0.26), (0.062, 0.07, 0.045), Finish.CONCRETE),
    )


def columns(rng: Rng) -> Solids:
    """A stand of like posts or insulators, too tall to show their tops, among steelwork."""
    column = pick(rng, (post, bushing, bushing))(rng)
    places = rng.uniform((-1, -1, 0.3), (1, 1, 0.7), (rng.integers(4, 14), 3))
    others = [moved(anything(rng), rng.normal(0, 0.6, 3)) for _ in range(rng.integers(3))]
    return join(*(moved(column, place) for place in places), *others)


def anything(rng: Rng) -> Solids:
    kinds = (
        post,
        post,
        bushing,
        bushing,
        bushing,
        lattice,
        busbar,
        wires,
        wires,
        insulator_string,
        cabinet,
        railing,
    )
    return turned(pick(rng, kinds)(rng), Z, rng.uniform(0, 360))
