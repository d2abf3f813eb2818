"""Gives drawings their temperatures and a sky, and passes them through a thermal camera.

Levels are relative: a clear sky is near 0, and what is as warm as the air is near 1.
"""

from collections import deque

import cv2
import numpy as np

from detectors.runtime.boxes import Size
from detectors.runtime.fitting import size_of
from detectors.synthetic import textures
from detectors.synthetic.chance import Rng, maybe, pick, scale
from detectors.synthetic.sensor import noise, to_bytes
from detectors.synthetic.solids import Finish
from detectors.synthetic.stage import Picture
from detectors.synthetic.textures import Field, blurred
from detectors.synthetic.thermal.drawing import PATCHES, Drawing, shrunk

STOCK = 60
LEVELS = 100  # bytes to one level
METALS = [Finish.ARM, Finish.CASTING, Finish.CONTACT, Finish.DARK]


class Surroundings:
    """A stock of clouds, surfaces and far steelwork."""

    def __init__(self, size: Size) -> None:
        self._size = size
        self._backdrops: deque[Drawing] = deque(maxlen=STOCK)
        self._clouds: deque[Field] = deque(maxlen=STOCK)
        self._surfaces: deque[Field] = deque(maxlen=STOCK)
        self._down, self._across = np.indices(size[::-1], np.float32) / np.float32(size[1])

    def restock(self, rng: Rng, backdrop: Drawing) -> None:
        self._backdrops.append(backdrop)
        self._clouds.append(textures.clouds(rng, self._size, rng.uniform(0.45, 0.75)))
        self._surfaces.append(textures.surface(rng, self._size).astype(np.float32))

    def thermogram(self, rng: Rng, drawing: Drawing) -> Picture:
        """The heat that a camera would show, with white for hot."""
        scene = self._behind(rng, looks_at_sky=bool(drawing.boxes) or maybe(rng, 0.5))
        for _ in range(pick(rng, (0, 0, 0, 1, 1, 1, 2))):
            far = self._over(rng, scene, pick(rng, self._backdrops), rng.uniform(0.6, 1.05))
            scene = far[:, ::-1] if maybe(rng, 0.5) else far
        return _captured(rng, self._over(rng, scene, drawing, 1))

    def _behind(self, rng: Rng, looks_at_sky: bool) -> Field:
        if not looks_at_sky or maybe(rng, 0.06):  # a wall, or the ground from a mast
            return rng.uniform(0.4, 0.8) + (pick(rng, self._surfaces) - 0.5) * rng.uniform(0.1, 0.6)
        sky = self._down ** rng.uniform(1, 3) * rng.uniform(0.05, 0.75)
        if maybe(rng, 0.4):
            sky = sky + (pick(rng, self._clouds) - rng.uniform(-1, 1)).clip(0, 2) * rng.uniform(0.03, 0.22)
        if maybe(rng, 0.3):  # roofs, walls or trees
            line = self._down + self._across * rng.normal(0, 0.12) - rng.uniform(0.7, 1)
            if maybe(rng, 0.4):
                line = line + pick(rng, self._clouds) * 0.06
            land = rng.uniform(0.8, 1.4) + (pick(rng, self._surfaces) - 0.5) * rng.uniform(0.2, 1)
            sky = sky + (land - sky) * (line * self._size[1]).clip(0, 1)
        return np.asarray(sky)

    def _over(self, rng: Rng, behind: Field, drawing: Drawing, level: float) -> Field:
        cover = drawing.cover * np.float32(1 / 255)
        own = shrunk(np.asarray(cv2.LUT(drawing.patches, _temperatures(rng)))) * np.float32(level / LEVELS)
        shading = (drawing.shade * np.float32(1 / 255) - cover / 2) * scale(rng, 0.08, 0.6)
        uneven = pick(rng, self._clouds) * cover * rng.uniform(-0.05, 0.05)
        return np.asarray(behind * (1 - cover) + own + shading + uneven, np.float32)


def _temperatures(rng: Rng) -> Picture:
    """For each patch of each finish. Bare metal mirrors the cold sky, and what carries current is warm."""
    levels = rng.normal(1, 0.05, 256 // PATCHES)
    spread = np.full_like(levels, scale(rng, 0.01, 0.06))
    for finish in METALS:
        if maybe(rng, 0.25):
            levels[finish] = rng.uniform(0.5, 1.2)
    levels[Finish.CABLE] = rng.uniform(0.5, 1.25)
    levels[Finish.STEEL] = rng.normal(1, 0.1)
    levels[Finish.WALL] = rng.uniform(0.9, 1.5)
    table = levels[:, None] + rng.normal(0, spread[:, None], (len(levels), PATCHES))
    if maybe(rng, 0.3):
        table[Finish.CONTACT] += rng.uniform(0, 0.7) * (rng.random(PATCHES) < rng.uniform(0.2, 1.5))
    table[0, 0] = 0
    return (table.ravel() * LEVELS).clip(0, 255).astype(np.uint8)


def _captured(rng: Rng, scene: Field) -> Picture:
    """Soft optics, a striped sensor, and a span that may cut off the sky or burn out the equipment."""
    size = size_of(scene)
    picture = blurred(scene, scale(rng, 0.35, 1.5 if maybe(rng, 0.4) else 0.7) * size[0] / 300)
    if maybe(rng, 0.3):
        picture = picture + (picture - blurred(picture, 1.5)) * rng.uniform(0.2, 1)
    grain = noise(rng, size)
    picture = picture + (grain + grain[0] * rng.uniform(0, 0.8)) * scale(rng, 0.002, 0.02)
    cold = rng.uniform(0.1, 0.55) if maybe(rng, 0.4) else rng.uniform(-0.7, 0)
    hot = rng.uniform(0.98, 1.2) if maybe(rng, 0.2) else rng.uniform(1.2, 1.9)
    return to_bytes(((picture - cold) / (hot - cold)).clip(0, 1) ** scale(rng, 0.75, 1.3))
