"""Equipment in its three phases, wired up, and where a thermographer stands to look at it."""

from dataclasses import dataclass

import numpy as np

from detectors.synthetic import clutter
from detectors.synthetic.camera import Camera
from detectors.synthetic.chance import Rng, maybe, pick, scale, side
from detectors.synthetic.solids import CENTRE, Solids, Vector, X, Y, Z, join, moved, scaled
from detectors.synthetic.thermal import equipment, steelwork
from detectors.synthetic.thermal.equipment import BREAKER, SWITCH, Piece

STANDING = (
    *[equipment.arrester, equipment.breaker, equipment.transformer, equipment.switch] * 5,
    equipment.transformer,
    equipment.arrester,
    equipment.post_insulator,
)
GANTRY_SHARE, EMPTY_SHARE = 0.21, 0.04


@dataclass(frozen=True, slots=True)
class Scene:
    pieces: list[Piece]
    others: Solids
    camera: Camera
    half_height: float  # of the frame, on the plane one unit in front of the camera


def any_scene(rng: Rng) -> Scene:
    draw = rng.random()
    return (_empty if draw < EMPTY_SHARE else _gantry if draw < EMPTY_SHARE + GANTRY_SHARE else _bay)(rng)


def backdrop(rng: Rng) -> Scene:
    """Far steelwork, to stand behind other scenes."""
    parts = [moved(steelwork.anything(rng), rng.normal(0, (2, 2, 1))) for _ in range(int(scale(rng, 1, 8)))]
    if maybe(rng, 0.25):
        parts.append(moved(steelwork.tank(rng), (rng.normal(0, 2), 0, rng.uniform(-3, -1.5))))
    return _seen(rng, [], join(*parts), np.zeros(3), rng.uniform(-30, -3), scale(rng, 3, 7))


def _empty(rng: Rng) -> Scene:
    """A close look at something that is none of the five."""
    thing = pick(rng, (steelwork.tank, steelwork.tank, steelwork.lines, clutter.cabinet, steelwork.gantry))(
        rng
    )
    return _seen(rng, [], thing, rng.normal(0, 0.3, 3), rng.uniform(-30, 10), scale(rng, 0.8, 3))


def _bay(rng: Rng) -> Scene:
    pieces, others = _phases(rng, pick(rng, STANDING)(rng))
    centres = np.array([piece.body[:, CENTRE].mean(axis=0) for piece in pieces])
    label = pieces[0].label
    if maybe(rng, 0.25):  # the next equipment along the bay
        shift = X * side(rng) * rng.uniform(1.3, 2.6) + Y * rng.normal(0, 0.3) + Z * rng.normal(0, 0.2)
        more, theirs = _phases(rng, pick(rng, STANDING)(rng).placed(np.zeros(3), rng.uniform(0.7, 1.1)))
        pieces += [piece.placed(shift) for piece in more]
        others = join(others, moved(theirs, shift))
    # Seen along the row, the phases recede one behind another, and all three fit the picture.
    along = rng.uniform(18, 50) if maybe(rng, 0.75) else rng.uniform(10, 90)
    if label == SWITCH:
        along = rng.uniform(0, 14) if maybe(rng, 0.35) else rng.uniform(14, 65)
    azimuth = side(rng) * along + 180 * rng.integers(2)
    elevation = rng.uniform(-32, -4) if maybe(rng, 0.88) else rng.uniform(-4, 25)
    height = scale(rng, 1.15, 2.4) if maybe(rng, 0.88) else scale(rng, 2.4, 3.6)
    height *= 1.2 if label == SWITCH else 1
    target = centres.mean(axis=0) + rng.normal(0, 0.09 * height, 3) * (1, 1, 0.7) + Z * 0.06 * height
    scene = _seen(rng, pieces, others, target, elevation, height, azimuth)
    if maybe(rng, 0.15):
        right, _, forward = scene.camera.axes
        near = pick(rng, (steelwork.lines, steelwork.lines, clutter.post))(rng)
        near = moved(scaled(near, 0.5), target - forward * 1.5 + right * rng.uniform(-0.8, 0.8))
        return Scene(pieces, join(others, near), scene.camera, scene.half_height)
    return scene


def _phases(rng: Rng, piece: Piece) -> tuple[list[Piece], Solids]:
    """Three like pieces along y, and their supports and conductors."""
    spacing = scale(rng, 0.5, 1.1) if piece.label == BREAKER else scale(rng, 0.7, 1.6)
    places = np.outer((-1, 0, 1) if maybe(rng, 0.93) else (0,), Y * spacing)
    if piece.label != SWITCH and maybe(rng, 0.3):
        piece = piece.placed(np.zeros(3), degrees=rng.uniform(-50, 50))
    radius = scale(rng, 0.005, 0.016)
    leads = [_lead(rng, at, way, radius) for at, way in piece.terminals]
    if maybe(rng, {SWITCH: 1, BREAKER: 0.8}.get(piece.label, 0.25)):
        xs = (-0.4, 0.4) if piece.label == SWITCH else (0,)
        support = moved(steelwork.frame(rng, spacing + 0.25, xs), Z * piece.foot_z)
    else:
        pedestal = moved(steelwork.pedestal(rng), Z * piece.foot_z)
        support = join(*(moved(pedestal, place) for place in places))
    wired = [moved(join(*leads), place) for place in places]
    return [piece.placed(place) for place in places], join(support, *wired)


def _lead(rng: Rng, at: Vector, way: Vector, radius: float) -> Solids:
    """On to the next piece, or up to a busbar."""
    outward = X * (np.sign(way[0]) or side(rng))
    if maybe(rng, 0.7 if way[2] > abs(way[0]) else 0.25):
        end = at + outward * rng.uniform(0, 1.5) + Y * rng.normal(0, 0.5) + Z * 3
    else:
        end = at + outward * 3.5 + Y * rng.normal(0, 0.5) + Z * rng.normal(0, 0.8)
    return steelwork.conductor(at, way, end, rng.uniform(-0.1, 0.3), radius)


def _gantry(rng: Rng) -> Scene:
    """Insulator strings on a girder, from below."""
    half, spacing = scale(rng, 0.3, 0.9), scale(rng, 1.2, 2.6)
    radius = scale(rng, 0.01, 0.025)
    string = equipment.string(rng)
    droop = rng.uniform(75, 102) if maybe(rng, 0.85) else 180
    ends = (1, -1) if droop < 180 and maybe(rng, 0.4) else (1,)
    corner = (X + Z * (rng.uniform(0.4, 1) if droop < 180 else -1)) * half
    set_ = [string.placed(corner * end, axis=Y, degrees=end * droop) for end in ends]
    wires = []
    for (at, way), *_ in (piece.terminals for piece in set_):
        onward = way if droop < 180 else X
        wires.append(steelwork.conductor(at, onward, at + onward * 14 + Z, 0.03, radius))
        back = at * (-1, 1, 1) if len(ends) == 2 else at + X * rng.normal(-2, 2) + Y * rng.normal() - Z * 7
        wires.append(steelwork.conductor(at, -Z, back, rng.uniform(0.1, 0.5), radius))
    if maybe(rng, 0.35):
        guard = equipment.line_arrester(rng).placed(
            (X + Z) * half + Y * side(rng) * rng.uniform(0.2, 0.6),
            rng.uniform(0.7, 1.3),
            Y,
            rng.uniform(0, 55),
        )
        wires.append(steelwork.conductor(*guard.terminals[0], set_[0].terminals[0][0], 0, radius * 0.7))
        set_.append(guard)
    places = np.outer((-1, 0, 1), Y * spacing)
    girder = steelwork.girder(rng, half, spacing * 3 + 6, scale(rng, 0.018, 0.05))
    others = [girder, *(moved(join(*wires), place) for place in places)]
    if maybe(rng, 0.5):
        others.append(moved(scaled(steelwork.mast(rng), 2.5), Y * side(rng) * spacing * 1.7 - Z * 3))
    pieces = [piece.placed(place) for place in places for piece in set_]
    height = scale(rng, 2.5, 7.5)
    target = set_[0].body[:, CENTRE].mean(axis=0) * (len(ends) == 1) + rng.normal(0, 0.1 * height, 3)
    azimuth = side(rng) * rng.uniform(10, 70) - 90
    return _seen(
        rng, pieces, join(*others), target, rng.uniform(-68, -30) if droop < 180 else -20, height, azimuth
    )


def _seen(
    rng: Rng,
    pieces: list[Piece],
    others: Solids,
    target: Vector,
    elevation: float,
    height: float,
    azimuth: float = 0,
) -> Scene:
    """From a distance at which the frame is `height` tall, through a lens of 12 to 30 degrees."""
    half_height = scale(rng, 0.09, 0.22)
    camera = Camera.aimed(target, azimuth, elevation, height / 2 / half_height, rng.normal(0, 2))
    return Scene(pieces, others, camera, half_height)
