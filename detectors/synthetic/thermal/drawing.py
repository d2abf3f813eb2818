"""Draws a scene once, with no temperatures and no background, so that it can be given many."""

from dataclasses import dataclass
from typing import NamedTuple, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.boxes import Size
from detectors.synthetic.camera import Camera, Window, extent, overlap
from detectors.synthetic.chance import Rng
from detectors.synthetic.solids import (
    AXES,
    CENTRE,
    FINISH,
    HALF,
    SHAPE,
    Finish,
    Shape,
    Solids,
    Vector,
    Z,
    join,
)
from detectors.synthetic.stage import Light, Picture, stage
from detectors.synthetic.thermal.equipment import Piece
from detectors.synthetic.thermal.scenes import Scene

SUPERSAMPLING = 2
PATCHES = 16  # of each finish, which may differ in temperature
OWNER_STEP = 8
SEEN_ENOUGH, SEEN_AT_ALL = 0.6, 0.08  # of a piece
MAX_BEHIND = 0.6  # of a box within a nearer one, as when a pole is seen through another
MIN_SIDE = 0.045  # of the frame's width, for a box's longer side
BOX_MARGIN = 0.006  # of the frame's width


class Boxed(NamedTuple):
    label: str
    box: tuple[float, ...]
    ignored: bool  # too small, or mostly hidden


@dataclass(frozen=True, slots=True)
class Drawing:
    patches: Picture  # supersampled: finish times PATCHES plus the patch, and 0 where there is nothing
    shade: Picture  # how squarely each surface faces the camera and the warm ground, times the cover
    cover: Picture
    boxes: list[Boxed]


def draw(rng: Rng, scene: Scene, size: Size) -> Drawing:
    camera = scene.camera
    half = scene.half_height * np.array([size[0] / size[1], 1])
    window = np.concatenate((-half, half))
    bodies = [piece.body for piece in scene.pieces]
    solids = join(*bodies, *(piece.rest for piece in scene.pieces), scene.others)
    owners = np.ones(len(solids))
    owners[: sum(map(len, bodies))] = np.repeat(np.arange(len(bodies)) + 2, list(map(len, bodies)))
    # A housing is of one temperature, and a conductor too.
    whole = np.isin(solids[:, FINISH], (Finish.PORCELAIN, Finish.CABLE))
    patches = np.where(whole, owners % (PATCHES - 1), rng.integers(PATCHES - 1, size=len(solids))) + 1
    colours = np.column_stack((solids[:, FINISH] * PATCHES + patches, owners * 0 + 255, owners * OWNER_STEP))
    solids[:, FINISH] = Finish.STEEL  # matt, and with no texture
    seen = camera.sees(np.column_stack((solids, colours / 255)), window)
    lights = (
        Light(camera.axes[2] + rng.normal(0, 0.3, 3), (0, 0.5, 0), (1, 0.05, 1)),
        Light(Z + rng.normal(0, 0.3, 3), (0, 0.5, 0)),
    )
    large = (size[0] * SUPERSAMPLING, size[1] * SUPERSAMPLING)
    red, green, blue = cv2.split(stage(large).draw(seen[:, :-3], seen[:, -3:], lights, camera, window, large))
    numbers = cv2.convertScaleAbs(blue, alpha=1 / OWNER_STEP)
    boxes: list[Boxed] = []
    for index in np.argsort([camera.local(body[:, CENTRE])[:, 2].mean() for body in bodies]):
        if boxed := _boxed(scene.pieces[index], camera, window, numbers == index + 2, size):
            behind = any(overlap(np.array(boxed.box), np.array(near.box)) > MAX_BEHIND for near in boxes)
            boxes.append(boxed._replace(ignored=boxed.ignored or behind))
    cover = (red > 0).astype(np.uint8) * np.uint8(255)
    return Drawing(cast(Picture, red), shrunk(cast(Picture, green)), shrunk(cover), boxes)


def shrunk(large: Picture) -> Picture:
    factor = 1 / SUPERSAMPLING
    return cast(Picture, cv2.resize(large, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA))


def _boxed(
    piece: Piece, camera: Camera, window: Window, shown: NDArray[np.bool_], size: Size
) -> Boxed | None:
    body = piece.body
    local = camera.local(body[:, CENTRE])
    if local[:, 2].min() <= 0.5:
        return None
    pixels = np.array(size) / extent(window)
    centres = (local[:, :2] / local[:, 2:] - window[:2]) * pixels
    x, y = (centres[((centres >= 0) & (centres < size)).all(axis=1)] * SUPERSAMPLING).astype(int).T
    share = shown[y, x].sum() / len(body)
    if share < SEEN_AT_ALL:
        return None
    reach = _reach(body, camera) / local[:, 2:] * pixels + BOX_MARGIN * size[0]
    low, high = (centres - reach).min(axis=0).clip(0), np.minimum((centres + reach).max(axis=0), size)
    ignored = share < SEEN_ENOUGH or (high - low).max() < MIN_SIDE * size[0]
    return Boxed(piece.label, tuple(np.concatenate((low, high)).round(1).tolist()), bool(ignored))


def _reach(solids: Solids, camera: Camera) -> Vector:
    """How far each solid extends to the right and down. Its corners would make a round one too wide."""
    spans = np.abs(camera.axes[:2] @ solids[:, AXES].reshape(-1, 3, 3)) * solids[:, None, HALF]
    round_part = np.linalg.norm(spans[..., :2], axis=2)
    shapes = solids[:, SHAPE, None]
    reach: Vector = np.select(
        (shapes == Shape.BOX, shapes == Shape.CYLINDER),
        (spans.sum(axis=2), round_part + spans[..., 2]),
        np.hypot(round_part, spans[..., 2]),
    )
    return reach
