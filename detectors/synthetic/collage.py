"""Packs rendered scenes into one picture, each at its own scale and on a fresh background.

A network learns from poles and pays for pixels, so a collage holds as many poles as will fit. Some show
their surroundings. Others are cut close and padded, as at the edge of a frame or in a tight zoom.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from detectors.runtime.boxes import Size
from detectors.runtime.crops import Grey
from detectors.runtime.fitting import PADDING_LEVEL
from detectors.synthetic import textures
from detectors.synthetic.camera import Window, extent, grown, overlap
from detectors.synthetic.chance import Rng, maybe, pick, scale, side
from detectors.synthetic.scene_files import ABSENT, CLASSES, DOUBTFUL, SIZE, Scene
from detectors.synthetic.sensor import photographed
from detectors.synthetic.textures import Field, blotches, blurred
from detectors.synthetic.weather import any_weather

POLE_PX = (52, 150)  # the lengths of regions
SMALL_BIAS = 1.3  # a large pole teaches no more than a small one, and costs far more
MIN_CELL_PX = 24
WHOLE, GONE = 0.85, 0.5  # of a region that shows: with less it is doubtful, and then no pole
CLUTTER_SHARE, FRAGMENT_SHARE = 0.14, 0.06  # of cells
SURFACE_SIZE = (320, 192)
MAX_SURFACES = 1000
TRIES = 4
# Two heads with nothing between them are the slowest to be learnt.
REPEATS = {"centre-break-open": 3, "vertical-break-open": 2, "single-arm-horizontal-open": 2}

Cell = tuple[int, int, int, int]  # x0, y0, x1, y1


@dataclass(slots=True)
class Collage:
    pixels: Grey
    roles: Grey
    boxes: list[Window] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)


class Collager:
    def __init__(self, rng: Rng, scenes: Sequence[Scene]) -> None:
        self.clutter = [scene for scene in scenes if scene.labels[0] == ABSENT] or scenes
        poles = [(scene, CLASSES[scene.labels[0]]) for scene in scenes if scene.labels[0] != ABSENT]
        self.poles = [scene for scene, name in poles for _ in range(REPEATS.get(name, 1))] or scenes
        self.surfaces = [textures.surface(rng, SURFACE_SIZE) for _ in range(min(MAX_SURFACES, len(scenes)))]

    def collage(self, rng: Rng, size: Size) -> Collage:
        return _Painter(rng, size, self).painted()


class _Painter:
    def __init__(self, rng: Rng, size: Size, stock: Collager) -> None:
        self._rng, self._size, self._stock = rng, size, stock
        self._light = self._backdrop(size, maybe(rng, 0.3))
        self._made = Collage(*np.zeros((2, size[1], size[0]), np.uint8))
        self._frames: list[tuple[Cell, Cell]] = []  # cells to pad, and the cells that they then fill

    def painted(self) -> Collage:
        rng, made = self._rng, self._made
        whole = used = (0, 0, *self._size)
        if maybe(rng, 0.12):  # as in a letterbox, or under a blank sky
            x, y = (int(n * rng.uniform(0, 0.4)) for n in self._size)
            left, top = int(rng.integers(x + 1)), int(rng.integers(y + 1))
            used = (left, top, self._size[0] - x + left, self._size[1] - y + top)
        self._fill(used)
        if maybe(rng, 0.4):
            self._light *= np.exp(rng.uniform(0.1, 0.35) * blotches(rng, self._size, (5, 4)))
        made.pixels = photographed(rng, any_weather(rng, self._light), self._size).copy()
        for inner, outer in self._frames:
            self._pad(inner, outer, cv2.BORDER_REPLICATE if maybe(rng, 0.3) else cv2.BORDER_CONSTANT)
        self._pad(used, whole, cv2.BORDER_CONSTANT)
        return made

    def _fill(self, room: Cell) -> None:
        """Puts a scene in one corner, and fills the two rectangles that are left."""
        rng, space = self._rng, np.subtract(room[2:], room[:2])
        if space.min() < MIN_CELL_PX or space.max() < POLE_PX[0]:
            return
        scene, window, zoom, border = self._choice(space)
        inner = np.minimum((extent(window) * zoom * rng.uniform(0.93, 1.07, 2)).astype(int), space).clip(2)
        outer = np.minimum(inner + border, space)
        far = rng.random(2) < 0.5
        low = np.where(far, room[2:] - outer, room[:2])
        start = low + ((outer - inner) * rng.uniform(0.25, 0.75, 2)).astype(int)
        cell, taken = (*start, *(start + inner)), (*low, *(low + outer))
        self._paint(scene, window, cell)
        if cell != taken:
            self._frames.append((cell, taken))
        (x0, x1), (y0, y1) = (
            (room[axis], taken[axis]) if far[axis] else (taken[axis + 2], room[axis + 2]) for axis in (0, 1)
        )
        if x1 - x0 > 1.5 * (y1 - y0):
            rest = (x0, room[1], x1, room[3]), (taken[0], y0, taken[2], y1)
        else:
            rest = (x0, taken[1], x1, taken[3]), (room[0], y0, room[2], y1)
        for part in rest:
            self._fill(part)

    def _choice(self, space: np.ndarray) -> tuple[Scene, Window, float, np.ndarray]:
        """A scene, the part of it to show, its scale, and the padding around it."""
        rng = self._rng
        for _ in range(0 if maybe(rng, CLUTTER_SHARE) else TRIES):
            scene = pick(rng, self._stock.poles)
            if scene.labels[0] == ABSENT:
                break
            if maybe(rng, FRAGMENT_SHARE):
                window = _fragment(rng, scene)
                return scene, window, min(scale(rng, 0.7, 2.2), *(space / extent(window))), self._border(0.3)
            tight = maybe(rng, 0.35 if CLASSES[scene.labels[0]].startswith("centre-break") else 0.15)
            window, length = _around(rng, scene, tight), extent(scene.boxes[0]).max()
            wanted = POLE_PX[0] * (POLE_PX[1] / POLE_PX[0]) ** rng.random() ** SMALL_BIAS
            zoom = min(wanted / length, *(space / extent(window)))
            if zoom * length >= POLE_PX[0]:
                return scene, window, zoom, self._border(0.5 if tight else 0.1)
        zoom = scale(rng, 0.4, 1.3)
        sides = (
            np.minimum(rng.uniform((60, 30), (200, 130)), np.minimum(space, np.multiply(SIZE, zoom))) / zoom
        )
        low = (SIZE - sides) * rng.random(2)
        return (
            pick(rng, self._stock.clutter),
            np.concatenate((low, low + sides)).round(),
            zoom,
            self._border(0.2),
        )

    def _border(self, chance: float) -> np.ndarray:
        return self._rng.integers((0, 8), (40, 56)) * maybe(self._rng, chance)

    def _paint(self, scene: Scene, window: Window, cell: Cell) -> None:
        rng, made = self._rng, self._made
        size, place = (cell[2] - cell[0], cell[3] - cell[1]), np.s_[cell[1] : cell[3], cell[0] : cell[2]]
        night, mirrored = maybe(rng, 0.3), maybe(rng, 0.5)
        x0, y0, x1, y1 = window.astype(int)
        kept = scene.pixels[y0:y1, x0:x1]
        part = cv2.flip(kept, 1) if mirrored else kept
        pixels = cv2.resize(
            part, size, interpolation=cv2.INTER_AREA if size[0] < x1 - x0 else cv2.INTER_LINEAR
        )
        made.roles[place] = cv2.resize(part, size, interpolation=cv2.INTER_NEAREST_EXACT)[..., 3]
        shade, cover = (pixels[..., n] * np.float32(1 / 255) for n in (int(night), 2))
        if maybe(rng, 0.7):
            grime = self._surface(size)
            shade *= 1 + (grime - float(grime.mean())) * scale(rng, 0.2, 1.2)
        shade *= scale(rng, 0.55, 2) if night else scale(rng, 0.45, 1.4)
        behind = self._backdrop(size, night) if maybe(rng, 0.65) else self._light[place]
        self._light[place] = shade + behind * (1 - cover)
        for index, (box, label) in enumerate(zip(scene.boxes, scene.labels.tolist(), strict=True)):
            if label == ABSENT:
                continue
            # The middle pole is cut close on purpose, so only its length counts.
            along = int(extent(box).argmax())
            cut = (
                box.clip(np.tile(window[:2], 2), np.tile(window[2:], 2)) - np.tile(window[:2], 2)
            ) / np.tile(extent(window), 2)
            shown = (
                overlap(box, window)
                if index
                else extent(cut)[along] * extent(window)[along] / extent(box)[along]
            )
            if shown > GONE:
                cut = np.array((1 - cut[2], cut[1], 1 - cut[0], cut[3])) if mirrored else cut
                made.boxes.append(cut * np.tile(size, 2) + np.tile(cell[:2], 2))
                made.labels.append(label if shown >= WHOLE else DOUBTFUL)

    def _backdrop(self, size: Size, night: bool) -> Field:
        rng = self._rng
        behind = self._surface(size)
        if maybe(rng, 0.3):
            behind = rng.uniform(0.25, 0.95) + (behind - 0.5) * rng.uniform(0, 0.12)
        for _ in range(rng.integers(3)):
            behind += textures.roof_line(rng, size) * (self._surface(size) - behind)
        if maybe(rng, 0.25):
            far = self._patch(pick(rng, self._stock.clutter).pixels, size) * np.float32(1 / 255)
            behind += (far[..., int(night)] - behind * far[..., 2]) * rng.uniform(0.5, 1)
        if maybe(rng, 0.2):
            behind = blurred(behind, rng.uniform(0.6, 1.5))
        return behind * scale(rng, 0.15, 0.9) if night else behind

    def _surface(self, size: Size) -> Field:
        return self._patch(pick(self._rng, self._stock.surfaces), size)

    def _patch(self, sheet: np.ndarray, size: Size) -> np.ndarray:
        rng = self._rng
        linear = np.array([[side(rng), rng.normal(0, 0.1)], [rng.normal(0, 0.08), 1]]) * scale(rng, 0.6, 1.8)
        warp = np.column_stack((linear, rng.uniform(0.3, 0.7, 2) * sheet.shape[1::-1] - linear @ size / 2))
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(sheet, warp, size, flags=flags, borderMode=cv2.BORDER_REFLECT)

    def _pad(self, inner: Cell, outer: Cell, how: int) -> None:
        pixels = self._made.pixels
        kept = pixels[inner[1] : inner[3], inner[0] : inner[2]].copy()
        left, top, right, bottom = np.abs(np.subtract(outer, inner)).tolist()
        level = pick(self._rng, (0, PADDING_LEVEL, PADDING_LEVEL, kept.mean(), self._rng.uniform(0, 255)))
        pixels[outer[1] : outer[3], outer[0] : outer[2]] = cv2.copyMakeBorder(
            kept, top, bottom, left, right, how, value=float(level)
        )


def _around(rng: Rng, scene: Scene, tight: bool) -> Window:
    """The middle pole and the blade's place, with room on each side."""
    sides = extent(scene.boxes[0])
    if tight:
        across = rng.uniform(-0.18, 0.3, 2) * min(sides.min(), 0.3 * sides.max())
        along = rng.uniform(-0.03, 0.06, 2) * sides.max()
        x, y = (along, across) if sides[0] > sides[1] else (across, along)
        room = np.array((x[0], y[0], x[1], y[1]))
    else:
        room = rng.uniform((0.03, 0.03, 0.03, 0.05), (0.22, 0.18, 0.22, 0.45)) * sides.max()
    return _in_scene(grown(scene.needed, room / np.tile(extent(scene.needed), 2)))


def _fragment(rng: Rng, scene: Scene) -> Window:
    """One end of a pole, which is all that a look at a very large one takes in."""
    window, box = _around(rng, scene, tight=False), scene.boxes[0]
    along, kept = int(extent(box).argmax()), extent(box).max() * rng.uniform(0.2, GONE - 0.03)
    if maybe(rng, 0.5):
        window[along] = box[along + 2] - kept
    else:
        window[along + 2] = box[along] + kept
    return _in_scene(window)


def _in_scene(window: Window) -> Window:
    return np.asarray(window.round().clip((0, 0, 2, 2), (SIZE[0] - 2, SIZE[1] - 2, *SIZE)))
