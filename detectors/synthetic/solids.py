"""Scenes as tables of boxes, cylinders and ellipsoids, one row each, so that posing is array work."""

import math
from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise, product

import numpy as np
from numpy.typing import NDArray

Solids = NDArray[np.float64]
Vector = NDArray[np.float64]
Point = Sequence[float] | Vector

SHAPE, FINISH, ROLE = 0, 1, 2
HALF, CENTRE, AXES = slice(3, 6), slice(6, 9), slice(9, 18)
X, Y, Z = np.eye(3)
NOTHING: Solids = np.empty((0, AXES.stop))
UNTURNED = (1, 0, 0, 0, 1, 0, 0, 0, 1)
CORNERS = np.array(list(product((-1, 1), repeat=3)))


class Shape(IntEnum):
    """MuJoCo's numbers."""

    ELLIPSOID = 4
    CYLINDER = 5
    BOX = 6


class Finish(IntEnum):
    ARM = 0
    CASTING = 1
    CONTACT = 2
    PORCELAIN = 3
    STEEL = 4
    CONCRETE = 5
    CABLE = 6
    DARK = 7
    CLOTHING = 8
    GROUND = 9
    WALL = 10
    FOLIAGE = 11
    SKY = 12


class Role(IntEnum):
    """What a solid is to the pole being read. A region is drawn around HEAD, BLADE and TIP."""

    OTHER = 1
    HEAD = 2
    BLADE = 3
    TIP = 4


def join(*parts: Solids) -> Solids:
    return np.concatenate((NOTHING, *parts))


def box(centre: Point, half: Point, finish: Finish) -> Solids:
    return np.array([[Shape.BOX, finish, Role.OTHER, *half, *centre, *UNTURNED]], float)


def ball(centre: Point, half: Point, finish: Finish) -> Solids:
    return np.array([[Shape.ELLIPSOID, finish, Role.OTHER, *half, *centre, *UNTURNED]], float)


def rod(start: Point, end: Point, radius: float, finish: Finish) -> Solids:
    return _between(Shape.CYLINDER, start, end, (radius, radius), finish)


def bar(start: Point, end: Point, half: tuple[float, float], finish: Finish) -> Solids:
    """`half` is the half width (level, across the bar) and the half height."""
    return _between(Shape.BOX, start, end, half, finish)


def cable(start: Point, bend: Point, end: Point, radius: float) -> Solids:
    t = np.linspace(0, 1, 7)[:, None]
    points = (1 - t) ** 2 * np.array(start) + 2 * t * (1 - t) * np.array(bend) + t**2 * np.array(end)
    return join(*(rod(a, b, radius, Finish.CABLE) for a, b in pairwise(points.tolist())))


def _between(shape: Shape, start: Point, end: Point, half: tuple[float, float], finish: Finish) -> Solids:
    length = math.dist(start, end)
    x, y, z = ((b - a) / length for a, b in zip(start, end, strict=True))
    level = math.hypot(x, y)
    u, v = (-y / level, x / level) if level > 1e-6 else (0.0, 1.0)
    axes = (u, -z * v, x, v, z * u, y, 0, x * v - y * u, z)
    centre = ((a + b) / 2 for a, b in zip(start, end, strict=True))
    return np.array([[shape, finish, Role.OTHER, *half, length / 2, *centre, *axes]], float)


def rotation(axis: Vector, degrees: float) -> Vector:
    x, y, z = axis
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    angle = math.radians(degrees)
    return np.asarray(np.eye(3) + math.sin(angle) * cross + (1 - math.cos(angle)) * cross @ cross)


def turned(solids: Solids, axis: Vector, degrees: float) -> Solids:
    """Turned about an axis through the origin."""
    turn = rotation(axis, degrees)
    result = solids.copy()
    result[:, CENTRE] = solids[:, CENTRE] @ turn.T
    result[:, AXES] = (turn @ solids[:, AXES].reshape(-1, 3, 3)).reshape(-1, 9)
    return result


def moved(solids: Solids, shift: Point) -> Solids:
    result = solids.copy()
    result[:, CENTRE] += shift
    return result


def scaled(solids: Solids, factor: float) -> Solids:
    result = solids.copy()
    result[:, HALF] *= factor
    result[:, CENTRE] *= factor
    return result


def cast_as(role: Role, *parts: Solids) -> Solids:
    result = join(*parts)
    result[:, ROLE] = role
    return result


def playing(solids: Solids, *roles: Role) -> Solids:
    return solids[np.isin(solids[:, ROLE], roles)]


def corners(solids: Solids) -> Vector:
    """The corners of each solid's own bounding box: solids, 8, 3."""
    axes = solids[:, AXES].reshape(-1, 3, 3)
    return np.asarray(solids[:, None, CENTRE] + (CORNERS * solids[:, None, HALF]) @ axes.transpose(0, 2, 1))


def centre_lines(solids: Solids) -> tuple[Vector, Vector]:
    """Points along each rod or bar (solids, points, 3), and each one's length."""
    half_lengths = solids[:, HALF][:, 2]
    reach = solids[:, AXES].reshape(-1, 3, 3)[:, :, 2] * half_lengths[:, None]
    return solids[:, None, CENTRE] + np.linspace(-1, 1, 11)[:, None] * reach[:, None], 2 * half_lengths
