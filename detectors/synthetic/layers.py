"""Renders poles and clutter with no background, to be set into many backgrounds later.

The reader sees grey, so one RGB drawing holds three things: red is the scene by daylight, green is the
same scene in other paint under the camera's own infrared lamp, and blue is each pixel's role.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.boxes import Size
from detectors.synthetic import clutter
from detectors.synthetic.camera import Camera, Window, extent, grown
from detectors.synthetic.chance import Rng, maybe, pick, scale, side
from detectors.synthetic.labels import END_ON_DEGREES, NO_POLE, Label, label_for
from detectors.synthetic.layer_files import MARGIN, SIZE, Layer
from detectors.synthetic.poles import INDOOR, TYPES
from detectors.synthetic.solids import (
    CENTRE,
    FINISH,
    ROLE,
    Finish,
    Role,
    Solids,
    Vector,
    Z,
    cast_as,
    join,
    moved,
    playing,
    scaled,
)
from detectors.synthetic.stage import Light, Picture, Stage, stage
from detectors.synthetic.switch import SWEEP_STEPS, Switch, any_viewpoint
from detectors.synthetic.textures import Field

SUPERSAMPLING = 2
SHADING_GAP = (0.025, 0.3)  # in spans: less is the same surface, and more is too far behind
_LEVELS = np.linspace(0, 1, 256)
# A camera's gamma for both lights, and any role as full cover.
TONES = (np.dstack((_LEVELS**0.75, _LEVELS**0.85, _LEVELS > 0)) * 255).astype(np.uint8)
ROLE_STEP = 40  # blue levels between roles
# Centre-break and knife switches are by far the commonest in service, and vary most in make.
TYPE_MIX = (*TYPES, *TYPES, "double-break", *["centre-break"] * 9, *[INDOOR] * 4)
CLUTTER_SHARE = 0.17  # of scenes; each gives fewer layers than a switch does
LIFTING = ("vertical-break", "earthing", INDOOR)  # types whose blade leaves a tight region
MIN_IN_SIGHT = 0.45  # a view that shows less of the closed blade is no installer's choice


@dataclass(frozen=True, slots=True)
class Look:
    """One scene's paint and light."""

    paint: Vector  # by finish: day, infrared
    lights: tuple[Light, ...]
    falloff: float
    shadow_steps: NDArray[np.int64]  # in pixels: down, across
    shadow_depths: Vector  # day, infrared
    seed: int

    @classmethod
    def random(cls, rng: Rng, camera: Camera) -> "Look":
        paint = rng.uniform(0.12, 0.95, (len(Finish), 2))
        for channel, low in enumerate((0.12, 0.35)):
            if maybe(rng, 0.65):  # one alloy throughout
                metal = [Finish.ARM, Finish.CASTING, Finish.CONTACT]
                paint[metal, channel] = rng.uniform(low, 0.9) * rng.uniform(0.7, 1.2, 3)
        if maybe(rng, 0.3):  # a smooth tube throws the lamp's light away from the camera
            paint[Finish.ARM, 1] *= rng.uniform(0.35, 0.8)
        paint[Finish.PORCELAIN, 0] = scale(rng, 0.08, 0.9)
        paint[Finish.DARK] = rng.uniform(0.02, 0.25, 2)
        sun = rng.normal(0, 1, 3) * (1, 1, 0.5) - Z * 0.7
        lamp = camera.axes[2] + rng.normal(0, 0.2, 3)
        ambient = (rng.uniform(0.08, 0.42), rng.uniform(0.05, 0.3), 1)
        lights = (
            Light(sun, (rng.uniform(0.1, 0.9), 0, 0), ambient, (rng.uniform(0, 1), 0, 0)),
            Light(
                lamp, (rng.uniform(0, 0.3), rng.uniform(0.5, 0.9), 0), specular=(0, rng.uniform(0, 0.9), 0)
            ),
            Light(-Z, (rng.uniform(0.15, 0.8), rng.uniform(0, 0.15), 0)),
        )
        steps = np.rint(rng.normal(np.outer((1, 2, 3), rng.normal((1.2, 0), 0.9)), 0.7)).astype(int)
        return cls(
            paint, lights, rng.uniform(0.5, 4), steps, rng.uniform(0.1, (0.85, 0.5)), int(rng.integers(2**32))
        )

    def colours(self, solids: Solids, camera: Camera) -> Vector:
        finishes = solids[:, FINISH].astype(int)
        wear = np.random.default_rng(self.seed).uniform(0.8, 1.2, (len(solids), 2))
        wear[np.isin(finishes, (Finish.PORCELAIN, Finish.CABLE))] = 1
        paint = self.paint[finishes] * wear
        distances = np.linalg.norm(solids[:, CENTRE] - camera.position, axis=1)
        paint[:, 1] *= np.minimum(np.linalg.norm(camera.position) / distances, 1.3) ** self.falloff
        return np.column_stack((paint.clip(0, 1), solids[:, ROLE] * ROLE_STEP / 255))


def draw_layer(solids: Solids, look: Look, camera: Camera, region: Window) -> Picture:
    """Day, infrared, cover and role over the region and its margin, turned level as `crops.cut` does."""
    width, height = SIZE[0] * SUPERSAMPLING, SIZE[1] * SUPERSAMPLING
    size = (height, width) if is_upright(region) else (width, height)
    pixels = draw_bare(stage((width, width)), solids, look, camera, grown(region, MARGIN), size)
    return np.ascontiguousarray(np.rot90(pixels) if is_upright(region) else pixels)


def draw_bare(
    canvas: Stage, solids: Solids, look: Look, camera: Camera, window: Window, size: Size
) -> Picture:
    """Day, infrared, cover and role. It is drawn at `size`, and comes out SUPERSAMPLING times smaller."""
    solids = camera.sees(solids, window)
    drawn = canvas.draw(solids, look.colours(solids, camera), look.lights, camera, window, size)
    coarse = np.s_[::SUPERSAMPLING, ::SUPERSAMPLING]
    roles = np.rint(drawn[coarse][..., 2] / ROLE_STEP).astype(np.uint8)
    pixels = np.dstack(
        (cv2.resize(cv2.LUT(drawn, TONES), roles.shape[::-1], interpolation=cv2.INTER_AREA), roles)
    )
    shadow = _near_shadows(canvas.depth(size)[coarse], look.shadow_steps)
    pixels[..., :2] = pixels[..., :2] * (1 - shadow[..., None] * look.shadow_depths)
    return pixels.astype(np.uint8)


def _near_shadows(depth: Field, steps: NDArray[np.int64]) -> Field:
    """Shade under ledges and sheds: where a pixel a step towards the light is a little nearer.

    Without it, parts of one colour run together. A shadow map would triple the drawing time.
    """
    shadow = np.zeros_like(depth)
    for step in steps:
        nearer = depth - np.roll(depth, step, axis=(0, 1))
        shadow += (nearer > SHADING_GAP[0]) & (nearer < SHADING_GAP[1])
    return shadow / len(steps)


def is_upright(region: Window) -> bool:
    width, height = extent(region)
    return bool(height > width)


def random_layers(rng: Rng) -> Iterator[Layer]:
    """Every type from every side, and clutter."""
    while True:
        if maybe(rng, CLUTTER_SHARE):
            yield from clutter_layers(rng)
            continue
        switch = Switch.random(rng, pick(rng, TYPE_MIX))
        camera = any_viewpoint(rng, switch.type, np.zeros(3))
        if not switch.pole.upright and maybe(rng, 0.025):
            end_on = 90 * side(rng) + rng.normal(0, 6)
            camera = Camera.aimed((0, 0, 0), end_on, rng.normal(0, 6), scale(rng, 4, 20))
        yield from _switch_layers(rng, switch, camera)


def deceptive_layers(rng: Rng) -> Iterator[Layer]:
    """More of the two things that a reader is slowest to learn.

    Seen level and obliquely, one open arm of a centre-break switch still reaches the middle of the gap.
    And a row of columns with nothing between them passes for an open switch.
    """
    while True:
        if maybe(rng, 0.3):
            yield from _views_of(rng, clutter.columns(rng))
            continue
        azimuth = side(rng) * rng.uniform(15, 50) + 180 * rng.integers(2)
        camera = Camera.aimed((0, 0, 0), azimuth, rng.normal(1, 8), scale(rng, 3, 12), rng.normal(0, 2))
        yield from _switch_layers(rng, Switch.random(rng, "centre-break"), camera)


def _switch_layers(rng: Rng, switch: Switch, camera: Camera) -> Iterator[Layer]:
    """One view in several positions, so that only the blade tells the labels apart."""
    look = Look.random(rng, camera)
    sweep = maybe(rng, 0.15 if switch.type in ("centre-break", INDOOR) else 0.45)
    region = _drawn_by_eye(rng, switch.outline(camera, 1, SWEEP_STEPS if sweep else (0,)))
    extras = surroundings(rng, camera, switch.type)
    nearer = 0 if camera.position[1] < 0 else 2
    neighbours = [index for index in (0, 2) if maybe(rng, 0.4 if index == nearer else 0.7)]

    def draw(travel: float, window: Window = region) -> Picture:
        theirs = travel if maybe(rng, 0.7) else pick(rng, (0, 1))
        others = cast_as(Role.OTHER, *(switch.pole_at(index, theirs) for index in neighbours))
        return draw_layer(join(extras, switch.pole_at(1, travel), others), look, camera, window)

    def layer(pixels: Picture, label: Label) -> Layer:
        return Layer(pixels, label, is_upright(region), switch.type)

    if switch.off_axis_degrees(camera, 1) < END_ON_DEGREES:
        yield from (layer(draw(travel), NO_POLE) for travel in (0, 1))
        return
    closed = draw(0)
    bare = draw_layer(playing(switch.pole_at(1, 0), Role.HEAD, Role.BLADE, Role.TIP), look, camera, region)
    if _blade_pixels(closed) <= MIN_IN_SIGHT * _blade_pixels(bare):
        return
    yield layer(closed, label_for(0))
    between = rng.uniform(0.18, 0.66) if maybe(rng, 0.8) else rng.uniform(0.03, 0.9)
    for travel in (between, min(1, rng.uniform(0.93, 1.1))):
        pixels = draw(travel)
        kept = _blade_pixels(pixels) / _blade_pixels(closed) if switch.type in LIFTING and not sweep else 1
        yield layer(pixels, label_for(travel, kept))
    if not sweep and maybe(rng, 0.22):
        yield layer(draw(pick(rng, (0, 0, 1)), _slipped(rng, region)), NO_POLE)


def _slipped(rng: Rng, region: Window) -> Window:
    """A region that has lost its blade: down onto the insulators, or along until one head is left."""
    along = np.array((0, 1) if is_upright(region) else (1, 0))
    if not is_upright(region) and maybe(rng, 0.3):
        return np.asarray(region + np.tile(extent(region) * (0, rng.uniform(1.1, 2)), 2))
    shrink = rng.uniform(0, 0.3)
    shift = along * extent(region) * side(rng) * (rng.uniform(0.6, 0.85) - shrink)
    return np.asarray(grown(region, -shrink) + np.tile(shift, 2))


def _blade_pixels(pixels: Picture) -> int:
    return int(np.count_nonzero(pixels[..., 3] >= Role.BLADE))


def _drawn_by_eye(rng: Rng, outline: Window) -> Window:
    """Mostly tight, sometimes loose, sometimes cutting into the heads."""
    along, across = rng.uniform(-0.035, 0.06, 2), rng.uniform(-0.2, 0.18, 2)
    if maybe(rng, 0.2):
        along, across = rng.uniform(0, 0.16, 2), rng.uniform(0, 0.7, 2)
    elif maybe(rng, 0.08):  # at the edge of the frame
        across = rng.permutation((rng.uniform(-0.45, -0.25), rng.uniform(-0.1, 0.2)))
    across *= min(1, 0.3 * extent(outline).max() / extent(outline).min())
    x, y = (across, along) if is_upright(outline) else (along, across)
    return grown(outline, (x[0], y[0], x[1], y[1]))


def surroundings(rng: Rng, camera: Camera, switch_type: str) -> Solids:
    """Equipment behind the pole, and now and then a post or wires in front."""
    right, _, forward = camera.axes
    parts = []
    for _ in range(rng.integers(2 if switch_type == INDOOR else 5)):
        at = forward * rng.uniform(1.2, 5) + right * rng.uniform(-0.8, 0.8) + Z * rng.uniform(-0.3, 0.7)
        parts.append(moved(clutter.anything(rng), at))
    if maybe(rng, 0.2):
        front = pick(rng, (clutter.post, clutter.wires, clutter.bushing))(rng)
        at = -forward * rng.uniform(0.7, 1.2) + right * rng.uniform(-0.6, 0.6) + Z * rng.uniform(-0.1, 0.4)
        parts.append(moved(scaled(front, 0.6), at))
    return join(*parts)


def clutter_layers(rng: Rng) -> Iterator[Layer]:
    parts = [moved(clutter.anything(rng), rng.normal(0, 0.45, 3)) for _ in range(rng.integers(1, 6))]
    return _views_of(rng, join(*parts))


def _views_of(rng: Rng, solids: Solids) -> Iterator[Layer]:
    for _ in range(2):
        roll = rng.normal(0, 6) if maybe(rng, 0.75) else rng.uniform(0, 180)
        distance = scale(rng, 5, 20)
        camera = Camera.aimed(
            rng.normal(0, 0.15, 3), rng.uniform(0, 360), rng.uniform(-40, 40), distance, roll
        )
        half = np.array([1, 1 / rng.uniform(1.5, 5)]) * scale(rng, 0.3, 1.6) / distance
        pixels = draw_layer(solids, Look.random(rng, camera), camera, np.concatenate((-half, half)))
        yield Layer(pixels, NO_POLE, False, "")
