"""Parts that several kinds of equipment share. Each stands at the origin unless it is given ends."""

import math
from dataclasses import dataclass

import numpy as np

from detectors.synthetic.chance import Rng, maybe, pick, scale, side
from detectors.synthetic.solids import (
    CENTRE,
    HALF,
    SHAPE,
    Finish,
    Point,
    Shape,
    Solids,
    Z,
    ball,
    bar,
    box,
    cable,
    join,
    rod,
    turned,
)

MAX_SHEDS = 30  # more cost drawing time and show no better


@dataclass(frozen=True, slots=True)
class Porcelain:
    """One make of insulator."""

    radius: float
    core: float  # as a share of the radius, like the pitch
    pitch: float
    second_shed: float  # some makes alternate large and small sheds

    @classmethod
    def outdoor(cls, rng: Rng, radius: float) -> "Porcelain":
        return cls(radius, rng.uniform(0.5, 0.75), rng.uniform(0.25, 0.55), pick(rng, (1, 1, 0.85)))

    @classmethod
    def indoor(cls, rng: Rng, radius: float) -> "Porcelain":
        return cls(radius, rng.uniform(0.72, 0.96), rng.uniform(0.22, 0.5), 1)

    def between(self, start: Point, end: Point) -> Solids:
        core = rod(start, end, self.radius * self.core, Finish.PORCELAIN)
        length = math.dist(start, end)
        count = int(np.clip(length / (self.pitch * self.radius), 3, MAX_SHEDS))
        sheds = np.repeat(core, count, axis=0)
        sheds[:, SHAPE] = Shape.ELLIPSOID
        sheds[:, CENTRE] = np.linspace(start, end, 2 * count + 1)[1::2]
        sheds[:, HALF] = self.radius, self.radius, 0.5 * length / count
        sheds[1::2, HALF] *= self.second_shed
        return join(core, sheds)


def bolts(start: Point, end: Point, count: int, reach: Point, radius: float, finish: Finish) -> Solids:
    """A row of bolts, each standing out by `reach` on both sides."""
    row = np.linspace(start, end, count)
    return join(*(rod(at - reach, at + reach, radius, finish) for at in row))


def turret(rng: Rng, radius: float, depth: float) -> Solids:
    """A contact head: a flange `depth` below the blade, a body, and often a cap on a neck."""
    top = radius * rng.uniform(0.3, 0.8)
    body = radius * rng.uniform(0.65, 1)
    parts = [
        rod((0, 0, -depth), (0, 0, -depth * rng.uniform(0.5, 0.8)), radius, Finish.CASTING),
        rod((0, 0, -depth), (0, 0, top), body, Finish.CASTING)
        if maybe(rng, 0.75)
        else bar((0, 0, -depth), (0, 0, top), (body * 0.8, body), Finish.CASTING),
    ]
    for _ in range(rng.integers(3)):
        z = -depth * rng.uniform(0.2, 0.9)
        ring = pick(rng, (Finish.CASTING, Finish.DARK, Finish.STEEL))
        parts.append(rod((0, 0, z), (0, 0, z + radius * 0.12), radius * rng.uniform(1, 1.15), ring))
    for angle in rng.uniform(0, 360, rng.integers(5)):
        stud = box((body, 0, rng.uniform(-depth, top)), radius * rng.uniform(0.08, 0.25, 3), Finish.STEEL)
        parts.append(turned(stud, Z, angle))
    if maybe(rng, 0.8):
        neck = top + radius * rng.uniform(0.1, 0.7)
        cap = neck + radius * scale(rng, 0.35, 1.3)
        parts += [
            rod((0, 0, top), (0, 0, neck), body * 0.5, pick(rng, (Finish.DARK, Finish.CASTING))),
            rod((0, 0, neck), (0, 0, cap), radius * rng.uniform(0.5, 1), Finish.CASTING),
        ]
    return join(*parts)


def terminal(rng: Rng, size: float, outward: int) -> Solids:
    """A bolted clamp that points away from the gap, and the conductor that leaves it."""
    start = np.array([0, 0, size * rng.uniform(0.5, 1.4)])
    way = np.array([outward, rng.normal(0, 0.4), pick(rng, (0, 0, 0.3, 1, 4))])
    end = start + way / np.linalg.norm(way) * size * rng.uniform(2, 3.5)
    away = np.array([outward * rng.uniform(-0.1, 1.5), rng.normal(0, 0.3), rng.uniform(-0.9, 2)])
    away /= np.linalg.norm(away)
    radius = scale(rng, 0.004, 0.013)
    thick = size * rng.uniform(0.1, 0.3)
    return join(
        bar(start, end, (size * 0.35, thick), Finish.CASTING),
        bolts((start + end) / 2, end, 3, (0, 0, thick + size * 0.25), size * 0.11, Finish.STEEL),
        cable(end, end + (end - start) * rng.uniform(1, 3), end + away, radius),
        rod(end + away, end + away * 12, radius, Finish.CABLE),
    )


def hood(rng: Rng, length: float, half: float) -> Solids:
    """The rain cover over a contact, with its dark mouth towards +x."""
    wide = half * rng.uniform(0.8, 1.3)
    finish = pick(rng, (Finish.CASTING, Finish.CONTACT))
    lift = half * rng.uniform(0, 0.4)
    mouth = box((length * 0.26, 0, lift - half * 0.15), (length * 0.25, wide * 0.8, half * 0.8), Finish.DARK)
    if maybe(rng, 0.35):
        return join(box((0, 0, lift), (length / 2, wide, half), finish), mouth)
    shoulder = lift + half * 0.45
    return join(
        box((0, 0, lift - half * 0.25), (length / 2, wide, half * 0.7), finish),
        bar((-length / 2, 0, shoulder), (length / 2, 0, shoulder), (wide * 0.55, half * 0.55), finish),
        *(
            rod((-length / 2, y, shoulder), (length / 2, y, shoulder), half * 0.55, finish)
            for y in (half * 0.55 - wide, wide - half * 0.55)
        ),
        ball((-length / 2, 0, lift), (half * 0.6, wide, half), finish),
        mouth,
    )


def fingers(rng: Rng, length: float, half: float) -> Solids:
    """A bare contact: two sprung plates that take a blade lying along x."""
    plates = [box((0, y, 0), (length / 2, half * 0.2, half), Finish.CONTACT) for y in (-half, half)]
    reach = (0, half * 1.4, 0)
    parts = [*plates, bolts((-length * 0.35, 0, 0), (0, 0, 0), 2, reach, half * 0.25, Finish.DARK)]
    if maybe(rng, 0.3):  # an arcing horn
        tip = (length * rng.uniform(0, 1), side(rng) * half, half * rng.uniform(2.5, 5))
        parts.append(rod((0, 0, 0), tip, 0.004, Finish.STEEL))
    return join(*parts)


def arm(rng: Rng, length: float, half: float, boxed: bool) -> Solids:
    """A tube or box section from the origin along +x, with its clamps."""
    start, end = (0, 0, 0), (length, 0, 0)
    if not boxed:
        sleeves = [(0, rng.uniform(0.05, 0.13)), (length - rng.uniform(0.02, 0.08), length)]
        return join(
            rod(start, end, half, Finish.ARM),
            *(rod((a, 0, 0), (b, 0, 0), half * rng.uniform(1, 1.7), Finish.CASTING) for a, b in sleeves),
        )
    wide = half * rng.uniform(0.6, 1.3)
    parts = [bar((-half * 1.5, 0, 0), end, (wide, half), Finish.ARM)]
    for x in (rng.uniform(0, 0.06), length - rng.uniform(0.02, 0.08)):
        reach = (0, wide * 1.15, 0)
        parts.append(bolts((x, 0, -half / 2), (x, 0, half / 2), 2, reach, half * 0.2, Finish.DARK))
    if maybe(rng, 0.4):
        parts.append(box((0.02, 0, 0), (rng.uniform(0.05, 0.1), wide * 1.1, half * 1.1), Finish.CONTACT))
    if maybe(rng, 0.4):
        parts.append(rod((length * 0.4, 0, half * 1.3), (length, 0, half * 2), 0.004, Finish.STEEL))
    return join(*parts)
