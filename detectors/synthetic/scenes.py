"""Renders boxed poles among their neighbours, with no background, for the collages that train EMB-YOLO.

Unlike a layer, a scene keeps its true proportions, and shows the blade's whole travel and the insulators.
"""

from collections.abc import Iterator

import numpy as np

from detectors.synthetic import clutter
from detectors.synthetic.camera import Camera, Window, extent, overlap
from detectors.synthetic.chance import Rng, maybe, pick, scale, side
from detectors.synthetic.layers import SUPERSAMPLING, Look, draw_bare, surroundings
from detectors.synthetic.placement import with_margin
from detectors.synthetic.scene_files import ABSENT, CLASSES, DOUBTFUL, SIZE, TYPES, Scene
from detectors.synthetic.solids import Solids, join, moved
from detectors.synthetic.stage import Picture, stage
from detectors.synthetic.switch import SWEEP_STEPS, Switch, any_viewpoint

TYPE_MIX = (*TYPES, *["centre-break"] * 3)  # the commonest in service, and the most varied in make
CLUTTER_SHARE = 0.2  # of views; each gives fewer scenes than a switch does
MIN_OFF_AXIS_DEGREES = 28
MAX_SHARED = 0.4  # of two regions: with more, the farther pole is not one to judge
ROOM = 1.3  # the frame over the sweep


def random_scenes(rng: Rng) -> Iterator[Scene]:
    while True:
        if maybe(rng, CLUTTER_SHARE):
            yield from _clutter_scenes(rng)
            continue
        switch = Switch.random(rng, pick(rng, TYPE_MIX))
        camera = any_viewpoint(rng, switch.type, np.zeros(3))
        if switch.off_axis_degrees(camera, 1) >= MIN_OFF_AXIS_DEGREES:
            yield from _switch_scenes(rng, switch, camera)


def _switch_scenes(rng: Rng, switch: Switch, camera: Camera) -> Iterator[Scene]:
    """One view in each position, so that only the blade tells the labels apart."""
    look, extras = Look.random(rng, camera), surroundings(rng, camera, switch.type)
    order = (1, 0, 2) if camera.position[1] < 0 else (1, 2, 0)  # middle, nearer, farther
    regions = [with_margin(switch.outline(camera, index)) for index in order]
    crowded = [max(overlap(regions[0], other), overlap(other, regions[0])) > MAX_SHARED for other in regions]
    shown = (True, not crowded[1] and maybe(rng, 0.6), maybe(rng, 0.5 if crowded[2] else 0.7))
    sweep = switch.outline(camera, 1, SWEEP_STEPS)
    half = np.array(SIZE) * (extent(sweep) / SIZE).max() * ROOM / 2
    middle = (sweep[:2] + sweep[2:]) / 2 + (0, (half[1] - extent(sweep)[1] * ROOM / 2) * 0.3)
    frame = np.concatenate((middle - half, middle + half))

    def in_pixels(window: Window) -> Window:
        return np.asarray((window - np.tile(frame[:2], 2)) * SIZE[0] / extent(frame)[0])

    travels = {"closed": 0, "intermediate": rng.uniform(0.2, 0.63), "open": min(1, rng.uniform(0.93, 1.1))}
    for position, travel in travels.items():
        positions = [position] + [position if maybe(rng, 0.7) else pick(rng, list(travels))] * 2
        poles = [switch.pole_at(order[n], travels[positions[n]]) for n in range(3) if shown[n]]
        labels = np.array([CLASSES.index(f"{switch.type}-{at}") for at in positions])
        labels[2] = DOUBTFUL if crowded[2] else labels[2]
        needed = switch.outline(camera, 1, (0,) if switch.type == "centre-break" else (0, travel))
        yield Scene(
            _draw(join(extras, *poles), look, camera, frame),
            np.array([in_pixels(region) for region in regions]),
            np.where(shown, labels, ABSENT),
            in_pixels(needed),
        )


def _clutter_scenes(rng: Rng) -> Iterator[Scene]:
    things = [moved(clutter.anything(rng), rng.normal(0, 0.55, 3)) for _ in range(rng.integers(2, 8))]
    solids = clutter.columns(rng) if maybe(rng, 0.25) else join(*things)
    for _ in range(2):
        roll = rng.normal(0, 6) if maybe(rng, 0.8) else rng.uniform(0, 90) * side(rng)
        distance = scale(rng, 5, 20)
        camera = Camera.aimed(
            rng.normal(0, 0.15, 3), rng.uniform(0, 360), rng.uniform(-40, 40), distance, roll
        )
        half = np.array(SIZE) / SIZE[0] * scale(rng, 0.5, 2.2) / distance
        pixels = _draw(solids, Look.random(rng, camera), camera, np.concatenate((-half, half)))
        yield Scene(pixels, np.zeros((3, 4)), np.full(3, ABSENT), np.zeros(4))


def _draw(solids: Solids, look: Look, camera: Camera, frame: Window) -> Picture:
    size = (SIZE[0] * SUPERSAMPLING, SIZE[1] * SUPERSAMPLING)
    return draw_bare(stage(size), solids, look, camera, frame, size)
