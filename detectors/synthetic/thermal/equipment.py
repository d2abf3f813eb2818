"""The five kinds of equipment. Each builder draws one make, about one unit tall, standing at the origin."""

from dataclasses import dataclass, field, replace

import numpy as np

from detectors.synthetic.chance import Rng, maybe, pick, scale, side
from detectors.synthetic.clutter import corona_ring
from detectors.synthetic.fittings import Porcelain, bolts
from detectors.synthetic.poles import INDOOR, TYPES
from detectors.synthetic.solids import (
    CENTRE,
    FINISH,
    HALF,
    NOTHING,
    ROLE,
    Finish,
    Point,
    Role,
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
    rotation,
    scaled,
    turned,
)

LABELS = ("surge_arrester", "circuit_breaker", "isolating_switch", "instrument_transformer", "insulator")
ARRESTER, BREAKER, SWITCH, TRANSFORMER, INSULATOR = LABELS
SWITCH_MIX = (*["centre-break"] * 5, INDOOR, INDOOR, INDOOR, "vertical-break", "double-break")


@dataclass(frozen=True, slots=True)
class Piece:
    label: str
    body: Solids  # what its box goes around
    rest: Solids = field(default_factory=lambda: NOTHING)
    terminals: tuple[tuple[Vector, Vector], ...] = ()  # where a conductor leaves, and which way
    foot_z: float = 0

    def placed(self, at: Point, size: float = 1, axis: Vector = Z, degrees: float = 0) -> "Piece":
        turn = rotation(axis, degrees)
        body, rest = (moved(turned(scaled(part, size), axis, degrees), at) for part in (self.body, self.rest))
        terminals = tuple((turn @ point * size + at, turn @ way) for point, way in self.terminals)
        return replace(self, body=body, rest=rest, terminals=terminals, foot_z=self.foot_z * size + at[2])


def _drum(low: float, high: float, radius: float, finish: Finish = Finish.CASTING) -> Solids:
    return rod(Z * low, Z * high, radius, finish)


def _cone(low: float, high: float, low_radius: float, high_radius: float) -> Solids:
    heights = np.linspace(low, high, 6)
    radii = np.linspace(low_radius, high_radius, 5)
    return join(*map(_drum, heights[:-1], heights[1:], radii))


def _column(make: Porcelain, low: float, high: float, taper: float = 1) -> Solids:
    """`taper` is the radius at the top, as a share of that at the bottom."""
    column = make.between(Z * low, Z * high)
    column[:, HALF][:, :2] *= np.append(min(taper, 1), np.linspace(1, taper, len(column) - 1))[:, None]
    return column


def _flange(rng: Rng, z: float, radius: float) -> Solids:
    """Two castings bolted together."""
    half = radius * rng.uniform(0.3, 0.8)
    neck = _drum(z - half, z + half, radius * rng.uniform(0.7, 0.95))
    return join(neck, _drum(z - half * 0.25, z + half * 0.25, radius * rng.uniform(0.9, 1.15)))


def clamp(rng: Rng, at: Vector, way: Vector, length: float) -> Solids:
    """A bolted palm."""
    end, thick = at + way * length, length * rng.uniform(0.08, 0.17)
    across = np.cross(way, Y + X / 9) * thick * 2
    return join(
        bar(at, end, (thick * 1.5, thick), Finish.CONTACT),
        bolts((at + end) / 2, end, int(rng.integers(2, 4)), across, thick * 0.7, Finish.CONTACT),
    )


def _clamped(rng: Rng, piece: Piece, length: float) -> Piece:
    clamps = [clamp(rng, at, way, length) for at, way in piece.terminals]
    ends = tuple((at + way * length, way) for at, way in piece.terminals)
    return replace(piece, rest=join(piece.rest, *clamps), terminals=ends)


def arrester(rng: Rng) -> Piece:
    """One to three like housings under a small cap, with one conductor."""
    units = pick(rng, (1, 1, 1, 2, 2, 3))
    radius = scale(rng, *((0.045, 0.15), (0.05, 0.095), (0.04, 0.07))[units - 1])
    make = Porcelain(radius, rng.uniform(0.6, 0.85), scale(rng, 0.3, 0.8), pick(rng, (1, 1, 0.85)))
    joints = np.linspace(0, 1, units + 1)
    parts = [_flange(rng, z, radius * 0.95) for z in joints]
    parts += [_column(make, low + radius * 0.4, low + 1 / units - radius * 0.4) for low in joints[:-1]]
    top = 1 + radius * 0.5
    if maybe(rng, 0.35):  # the hood of the pressure relief
        wide = radius * rng.uniform(1, 1.35)
        parts += [
            _cone(1 - radius * 0.5, 1, radius * 0.8, wide),
            _cone(1, top + radius * 0.3, wide, radius / 2),
        ]
        parts.append(box((wide * 0.8, 0, 1), np.full(3, radius * 0.35), Finish.CASTING))
    if units > 1 and maybe(rng, 0.3):
        parts.append(moved(scaled(corona_ring(rng), 0.6), Z * 0.92))
    way = pick(rng, (Z, Z, X))
    return _clamped(rng, Piece(ARRESTER, join(*parts), terminals=((Z * top, way),)), rng.uniform(0.05, 0.13))


def line_arrester(rng: Rng) -> Piece:
    """The slim polymer kind that stands on a gantry or a transformer."""
    radius = scale(rng, 0.04, 0.11)
    make = Porcelain(radius, rng.uniform(0.6, 0.9), rng.uniform(0.3, 0.7), 1)
    body = join(_column(make, 0.04, 0.96), _drum(0, 1, radius * 0.6))
    return Piece(ARRESTER, body, terminals=((Z, pick(rng, (X, Z))),))


def breaker(rng: Rng) -> Piece:
    """A live-tank pole: a stout interrupter on a slimmer support, with a terminal at each end of it."""
    radius, waist = scale(rng, 0.055, 0.115), rng.uniform(0.42, 0.56)
    make = Porcelain(radius, rng.uniform(0.75, 0.92), scale(rng, 0.12, 0.35), pick(rng, (1, 1, 0.92)))
    support = replace(make, radius=radius * rng.uniform(0.66, 0.95))
    if maybe(rng, 0.07):
        return _twin_breaker(rng, replace(make, radius=radius * 0.7))
    neck, cap = radius * rng.uniform(0.5, 1.2), radius * rng.uniform(0.3, 0.9)
    reach = radius * rng.uniform(1.1, 1.6)
    parts = [
        _flange(rng, 0, support.radius),
        _column(support, 0.02, waist - neck),
        _cone(waist - neck, waist, support.radius * 0.75, radius * rng.uniform(0.8, 1.15)),
        _drum(waist, waist + neck * 0.7, radius * rng.uniform(0.7, 1)),
        _column(make, waist + neck * 0.6, 1 - cap, rng.uniform(0.88, 1.03)),
        _drum(1 - cap, 1, radius * rng.uniform(0.75, 1)),
    ]
    for z in (waist, 1):
        parts.append(_drum(z - radius * 0.12, z + radius * 0.08, radius * rng.uniform(0.9, 1.25)))
        if maybe(rng, 0.6):
            parts.append(box(Z * z, (reach, radius * 0.5, radius * 0.12), Finish.CASTING))
    if maybe(rng, 0.4):
        parts.append(ball(Z, (radius * 0.8, radius * 0.8, radius * 0.45), Finish.CASTING))
    upper = (Z + X * radius, X + Z * rng.uniform(0, 0.8)) if maybe(rng, 0.7) else (Z * 1.02, Z)
    terminals = [upper, (Z * waist - X * radius, Z * rng.uniform(0, 0.8) - X)]
    if maybe(rng, 0.3):
        terminals.append((Z * waist + X * radius, X))
    return _clamped(rng, Piece(BREAKER, join(*parts), terminals=tuple(terminals)), rng.uniform(0.05, 0.11))


def _twin_breaker(rng: Rng, make: Porcelain) -> Piece:
    """Two interrupters in a T or a Y."""
    hub, lift = Z * 0.85, pick(rng, (0, 0, 0.5))
    parts = [_column(make, 0, 0.4), _flange(rng, 0.42, make.radius), _column(make, 0.44, 0.8)]
    parts.append(ball(hub, np.full(3, make.radius * 1.6), Finish.CASTING))
    ways = [X * end + Z * lift for end in (-1, 1)]
    for way in ways:
        parts.append(make.between(hub + way * 0.07, hub + way * 0.4))
        parts.append(rod(hub, hub + way * 0.44, make.radius * 0.7, Finish.CASTING))
    return Piece(BREAKER, join(*parts), terminals=tuple((hub + way * 0.44, way) for way in ways))


def transformer(rng: Rng) -> Piece:
    """A smooth head on one housing, over a tank. A current transformer has a terminal on each side."""
    if maybe(rng, 0.17):
        return _cast_transformer(rng)
    top_core = maybe(rng, 0.22)
    radius = scale(rng, 0.055, 0.09) if top_core else scale(rng, 0.085, 0.17)
    neck = rng.uniform(0.52, 0.8)
    taper = pick(rng, (1, rng.uniform(0.75, 1)))
    make = Porcelain(radius, rng.uniform(0.68, 0.9), scale(rng, 0.2, 0.5), 1)
    head = radius * (rng.uniform(1.8, 2.8) if top_core else taper * rng.uniform(0.85, 1.35))
    shoulder = neck + (1 - neck) * rng.uniform(0.15, 0.4)
    belt = rng.uniform(shoulder + 0.02, 0.95)
    lid = pick(rng, (Finish.CASTING, Finish.DARK, Finish.ARM))
    crown = head * rng.uniform(0.78, 1.05)
    parts = [
        _column(make, 0, neck, taper),
        _cone(neck, shoulder, radius * taper * 0.75, head),
        _drum(shoulder, belt, head),
        _drum(belt, 1, crown, lid),
        ball(Z, (crown, crown, crown * pick(rng, (0.1, 0.3, 0.7))), lid),
    ]
    if maybe(rng, 0.6):
        parts.append(_drum(belt - 0.015, belt + 0.015, head * 1.06, pick(rng, (lid, Finish.CONTACT))))
    wide, deep = radius * rng.uniform(1.05, 1.9), rng.uniform(0.2, 0.5)
    tank = (
        box(-Z * deep / 2, (wide, wide, deep / 2), Finish.WALL)
        if maybe(rng, 0.7)
        else _drum(-deep, 0, wide, Finish.WALL)
    )
    rest = join(tank, box((wide, 0, -deep / 2), (0.05, wide / 2, deep / 4), Finish.STEEL))
    through = tuple((Z * shoulder + X * end * head, X * end) for end in (-1, 1))
    terminals = through if top_core or maybe(rng, 0.5) else ((Z * 1.02, Z),)
    return _clamped(rng, Piece(TRANSFORMER, join(*parts), rest, terminals, -deep), rng.uniform(0.08, 0.17))


def _cast_transformer(rng: Rng) -> Piece:
    """For medium voltage: a block of resin, or a small tank, with one or two bushings."""
    wide, high = rng.uniform(0.12, 0.22), rng.uniform(0.25, 0.4)
    make = Porcelain.outdoor(rng, wide * rng.uniform(0.35, 0.55))
    parts = [
        _drum(0, high * 0.8, wide, Finish.WALL),
        ball(Z * high * 0.75, (wide, wide * 0.9, high * 0.35), Finish.WALL),
        box(Z * 0.03, (wide * 1.15, wide, 0.03), Finish.STEEL),
    ]
    tips = [X * lean + Z * rng.uniform(0.55, 0.7) for lean in pick(rng, ((0,), (0,), (0.12,), (-0.16, 0.16)))]
    parts += [make.between(tip * (0.3, 0, 0) + Z * high, tip) for tip in tips]
    return Piece(TRANSFORMER, join(*parts), terminals=tuple((tip, Z) for tip in tips)).placed(
        np.zeros(3), 0.8
    )


def switch(rng: Rng) -> Piece:
    kind = pick(rng, SWITCH_MIX)
    pole = TYPES[kind](rng)
    solids = pole.at(0 if maybe(rng, 0.88) else 1)
    if kind == INDOOR:  # outdoors it lies on its back
        solids = turned(solids, Y, 90)
    reach = np.abs(solids[:, CENTRE]).max(axis=1) + solids[:, HALF].max(axis=1) / 2
    solids = solids[(solids[:, FINISH] != Finish.CABLE) & (reach < 1.3)]  # its conductors are drawn later
    boxed = (solids[:, FINISH] == Finish.PORCELAIN) | (solids[:, ROLE] != Role.OTHER)
    stem = rng.uniform(0.1, 0.28) if kind != INDOOR and maybe(rng, 0.6) else 0.03
    stems = [rod(X * x, X * x + Z * stem, rng.uniform(0.015, 0.035), Finish.CONTACT) for x in (-0.5, 0.5)]
    terminals = tuple((X * end / 2 + Z * stem, X * end + Z * rng.uniform(0, 0.6)) for end in (-1, 1))
    piece = Piece(SWITCH, join(solids[boxed], *stems), solids[~boxed], terminals, -0.12 + pole.base_z)
    return _clamped(rng, piece, rng.uniform(0.1, 0.22)).placed(-Z * pole.base_z)


def post_insulator(rng: Rng) -> Piece:
    """It carries a busbar."""
    radius = scale(rng, 0.06, 0.12)
    column = _column(Porcelain.outdoor(rng, radius), 0.03, 0.97, rng.uniform(0.75, 1))
    tube = rod(Z * 1.05 - X * 6, Z * 1.05 + X * side(rng) * 0.3 + X * 5, scale(rng, 0.02, 0.045), Finish.ARM)
    saddle = box(Z * 1.03, (radius, radius / 2, 0.04), Finish.CONTACT)
    return Piece(INSULATOR, join(column, _drum(0, 1, radius * 0.6)), join(tube, saddle))


def string(rng: Rng) -> Piece:
    """Discs or a composite rod, from a shackle at the origin to a clamp on its conductor."""
    if maybe(rng, 0.5):
        radius = scale(rng, 0.07, 0.24)
        make = Porcelain(radius, rng.uniform(0.25, 0.5), rng.uniform(0.8, 1.2), 1)
    else:
        make = Porcelain(scale(rng, 0.04, 0.15), rng.uniform(0.3, 0.8), rng.uniform(0.35, 0.9), 1)
    link = rng.uniform(0.1, 0.45)
    body = _column(make, link, link + 1)
    end = link + rng.uniform(1.1, 1.3)
    fittings = join(_drum(0, end, 0.02, Finish.STEEL), _drum(link - 0.08, link + 1.08, 0.033))
    return _clamped(rng, Piece(INSULATOR, body, fittings, ((Z * end, Z),)), rng.uniform(0.15, 0.4))
