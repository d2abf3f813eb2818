"""A pinhole camera. A window is x0, y0, x1, y1 on the plane one unit in front of it, with y down."""

import math
from dataclasses import dataclass

import numpy as np

from detectors.synthetic.solids import Point, Solids, Vector, Z, corners, rotation

Window = Vector


@dataclass(frozen=True, slots=True)
class Camera:
    position: Vector
    axes: Vector  # rows: right, down, forward

    @classmethod
    def aimed(
        cls, target: Point, azimuth: float, elevation: float, distance: float, roll: float = 0
    ) -> "Camera":
        """Angles are in degrees. Azimuth 0 looks along +y; a positive elevation looks down."""
        a, e = math.radians(azimuth), math.radians(elevation)
        forward = np.array([math.sin(a) * math.cos(e), math.cos(a) * math.cos(e), -math.sin(e)])
        right = rotation(forward, roll) @ np.cross(forward, Z) / math.cos(e)
        return cls(
            np.array(target) - forward * distance, np.array([right, np.cross(forward, right), forward])
        )

    def local(self, points: Vector) -> Vector:
        return (points - self.position) @ self.axes.T

    def project(self, points: Vector) -> Vector:
        local = self.local(points)
        return local[..., :2] / local[..., 2:]

    def around(self, solids: Solids) -> Window:
        flat = self.project(corners(solids).reshape(-1, 3))
        return np.concatenate((flat.min(axis=0), flat.max(axis=0)))

    def sees(self, solids: Solids, window: Window) -> Solids:
        """Drops the solids that lie wholly beyond one edge of the window."""
        local = self.local(corners(solids))
        flat, depth = local[..., :2], local[..., 2:]
        beyond = (flat < window[:2] * depth).all(axis=1) | (flat > window[2:] * depth).all(axis=1)
        return np.asarray(solids[~np.any(beyond, axis=1)])


def extent(window: Window) -> Vector:
    return window[2:] - window[:2]


def grown(window: Window, shares: Point | float) -> Window:
    """Each edge moved outward by its share of the window's width or height."""
    return np.asarray(window + np.tile(extent(window), 2) * shares * np.array([-1, -1, 1, 1]))


def overlap(one: Window, other: Window) -> float:
    """The share of `one` that `other` covers."""
    shared = np.minimum(one[2:], other[2:]) - np.maximum(one[:2], other[:2])
    return float(shared.clip(0).prod() / extent(one).prod())
