"""Procedural grey surfaces and backdrops, from 0 to 1. No photograph goes into any of them."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.boxes import Size
from detectors.synthetic.chance import Rng, maybe, pick, scale, side

Field = NDArray[np.floating]
Surface = Callable[[Rng, Size], Field]


def resized(field: Field, size: Size, how: int = cv2.INTER_LINEAR) -> Field:
    return np.asarray(cv2.resize(field, size, interpolation=how))


def blurred(field: Field, sigma: float) -> Field:
    return np.asarray(cv2.GaussianBlur(field, (0, 0), sigma))


def blotches(rng: Rng, size: Size, cells: Size) -> Field:
    """Smooth noise around 0, with `cells` features across and down."""
    return resized(rng.standard_normal((cells[1], cells[0]), np.float32), size, cv2.INTER_CUBIC)


def clouds(rng: Rng, size: Size, roughness: float = 0.6) -> Field:
    """Noise at every scale, around 0 with a spread of 1."""
    total = np.zeros((size[1], size[0]), np.float32)
    for octave in range(1, int(np.log2(size[0]))):
        total += roughness**octave * blotches(rng, size, (2**octave, max(2, 2**octave * size[1] // size[0])))
    return np.asarray((total - total.mean()) / total.std())


def plaster(rng: Rng, size: Size) -> Field:
    return rng.uniform(0.2, 0.85) + scale(rng, 0.004, 0.07) * clouds(rng, size, rng.uniform(0.4, 0.9))


def gravel(rng: Rng, size: Size) -> Field:
    return rng.uniform(0.25, 0.65) + rng.uniform(0.05, 0.2) * clouds(rng, size, rng.uniform(0.9, 1.4))


def foliage(rng: Rng, size: Size) -> Field:
    """Dead leaves: overlapping patches of every size, which have the statistics of natural pictures."""
    canvas = np.full((size[1], size[0]), 100, np.uint8)
    least = scale(rng, 1, 6)
    count = int(size[0] * size[1] / least**2 / 8)
    radii = np.minimum(least / np.sqrt(rng.random(count)), least * 7)
    slim = rng.uniform(0.25, 1)
    outline = maybe(rng, 0.3)  # stones in a wall
    for radius, (x, y, angle, shade) in zip(radii, rng.random((count, 4)).tolist(), strict=True):
        leaf = ((x * size[0], y * size[1]), (radius * 2, radius * 2 * slim), angle * 180)
        cv2.ellipse(canvas, leaf, shade * 255, -1)
        if outline:
            cv2.ellipse(canvas, leaf, 20, 1)
    leaves = blurred(canvas.astype(np.float32) / 255, 0.6) - 0.5
    return (rng.uniform(0.2, 0.6) + leaves * rng.uniform(0.2, 0.7)) * (1 + 0.2 * clouds(rng, size))


def brick(rng: Rng, size: Size) -> Field:
    high = int(scale(rng, 4, 20))
    long = int(high * rng.uniform(1, 3))
    y, x = np.indices((size[1], size[0]))
    x += (y // high % 2) * (long // 2)
    shades = rng.normal(0, rng.uniform(0.02, 0.12), (size[1] // high + 1, size[0] // long + 2))
    mortar = (y % high == 0) | (x % long == 0)
    pattern = np.where(mortar, rng.uniform(-0.35, 0.35), shades[y // high, x // long])
    return plaster(rng, size) + blurred(pattern.astype(np.float32), 0.5)


def cladding(rng: Rng, size: Size) -> Field:
    y, x = np.indices((size[1], size[0]), np.float32)
    angle = pick(rng, (0, 0, np.pi / 2, rng.uniform(0, np.pi)))
    phase = (x * np.cos(angle) + y * np.sin(angle)) / scale(rng, 3, 40) % 1
    ribs = (phase < rng.uniform(0.08, 0.5)).astype(np.float32)
    return plaster(rng, size) + blurred(ribs, 0.6) * rng.uniform(-0.3, 0.3)


def structures(rng: Rng, size: Size) -> Field:
    """Far buildings, kerbs, windows and steelwork: overlapping rectangles, mostly square to the picture."""
    canvas = plaster(rng, size)
    lean = rng.normal(0, 6)
    for _ in range(int(scale(rng, 4, 120))):
        sides = (scale(rng, 2, size[0]), scale(rng, 2, size[1]))
        angle = lean if maybe(rng, 0.8) else rng.uniform(0, 180)
        outline = cv2.boxPoints(((rng.uniform(0, size[0]), rng.uniform(0, size[1])), sides, angle))
        cv2.fillConvexPoly(canvas, outline.astype(np.int32), rng.uniform(0.05, 0.9))
    return blurred(canvas, rng.uniform(0.5, 1.3)) * (1 + 0.08 * clouds(rng, size, 0.9))


def branches(rng: Rng, size: Size) -> Field:
    canvas = plaster(rng, size)
    shade = rng.uniform(0.05, 0.7)
    for _ in range(rng.integers(10, 150)):
        steps = rng.normal(rng.normal((0, -7), 4), 3, (rng.integers(3, 14), 2))
        twig = (rng.uniform(0, size) + steps.cumsum(axis=0)).astype(np.int32)
        cv2.polylines(canvas, [twig], False, shade, 1 + maybe(rng, 0.1))
    return blurred(canvas, 0.7)


def skyline(rng: Rng, size: Size, ragged: float) -> Field:
    """1 below a hill or tree line and 0 above. `ragged` is its rise and fall as a share of the height."""
    line = 0.5 + ragged * clouds(rng, (size[0], 2), 0.62)[0]
    return np.asarray((np.arange(size[1])[:, None] - line * size[1]).clip(0, 1), np.float32)


def roof_line(rng: Rng, size: Size) -> Field:
    """Where a nearer surface begins. Level edges and bands are what a network mistakes for a blade."""
    angle = pick(
        rng, (rng.normal(0, 0.06), rng.normal(0, 0.2), rng.normal(np.pi / 2, 0.08), rng.uniform(0, 3))
    )
    x, y = (np.arange(n, dtype=np.float32) - rng.uniform(0, n) for n in size)
    distance = y[:, None] * float(np.cos(angle)) + x * float(np.sin(angle))
    inside = scale(rng, 0.8, 14) - np.abs(distance) if maybe(rng, 0.5) else distance * side(rng)
    return np.asarray(inside.clip(0, 1))


def surface(rng: Rng, size: Size) -> Field:
    kinds = (
        plaster,
        plaster,
        plaster,
        gravel,
        foliage,
        foliage,
        brick,
        cladding,
        structures,
        structures,
        branches,
    )
    return pick(rng, kinds)(rng, size).clip(0, 1)
