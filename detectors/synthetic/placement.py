"""Places a camera as a sensible installer would. Geometry decides; the reader is never asked."""

from dataclasses import dataclass
from itertools import permutations

import numpy as np

from detectors.runtime.boxes import Size
from detectors.synthetic.camera import Camera, Window, extent, grown, overlap
from detectors.synthetic.chance import Rng, side
from detectors.synthetic.poles import INDOOR
from detectors.synthetic.solids import CENTRE, Role, centre_lines, playing
from detectors.synthetic.switch import SWEEP_STEPS, Switch

MIN_OFF_AXIS_DEGREES = 45
MIN_POLE_PIXELS = 100
MAX_SHARED = 0.05  # of one pole's region with another's
MAX_SWEPT = 0.3  # of a neighbour's region within a sweep region, which would then show two blades
EARLY_TRAVEL, LATE_TRAVEL = 0.25, 0.6
MIN_SWING = 0.08  # how far a blade must seem to leave its path by EARLY_TRAVEL, as a share of its length
MIN_KEPT = 0.5  # a region that holds less of the blade at LATE_TRAVEL needs a sweep region
REGION_MARGIN = 0.025  # of the region's length, all round
TRIES = 60


@dataclass(frozen=True, slots=True)
class View:
    camera: Camera
    frame: Window
    size: Size

    def region(self, switch: Switch, index: int) -> Window:
        return with_margin(switch.outline(self.camera, index))

    def sweep(self, switch: Switch, index: int) -> Window | None:
        """The box over the whole travel, if the blade leaves its region early."""
        points, lengths = centre_lines(playing(switch.pole_at(index, LATE_TRAVEL), Role.BLADE))
        flat, region = self.camera.project(points), self.region(switch, index)
        inside = np.all((flat >= region[:2]) & (flat <= region[2:]), axis=2)
        if np.average(inside.mean(axis=1), weights=lengths) >= MIN_KEPT:
            return None
        return with_margin(switch.outline(self.camera, index, SWEEP_STEPS))

    def fractions(self, window: Window) -> list[float]:
        shares = (window - np.tile(self.frame[:2], 2)) / np.tile(extent(self.frame), 2)
        return [round(share, 4) for share in shares.clip(0, 1).tolist()]


def framed(camera: Camera, switches: list[Switch], size: Size, room: float) -> View:
    """Zoomed so that every blade's travel is in the picture, with `room` to spare on each side."""
    sweeps = np.array(
        [switch.outline(camera, index, SWEEP_STEPS) for switch in switches for index in range(3)]
    )
    low, high = sweeps[:, :2].min(axis=0), sweeps[:, 2:].max(axis=0)
    half = np.array(size) * ((high - low) / size).max() * (0.5 + room)
    middle = (low + high) / 2
    return View(camera, np.concatenate((middle - half, middle + half)), size)


def installed(rng: Rng, switch: Switch, size: Size) -> View | None:
    """None if no view suits: a pole may be too small at this frame size, or too near its neighbours."""
    for _ in range(TRIES):
        if switch.type == INDOOR:
            azimuth, elevation = 90 + side(rng) * rng.uniform(25, 65), rng.uniform(-20, 25)
        else:
            azimuth, elevation = rng.uniform(-55, 55) + 180 * rng.integers(2), rng.uniform(-12, 38)
        camera = Camera.aimed((0, 0, 0), azimuth, elevation, rng.uniform(5, 11), rng.normal(0, 1.5))
        view = framed(camera, [switch], size, rng.uniform(0.04, 0.15))
        if is_sensible(view, switch):
            return view
    return None


def is_sensible(view: View, switch: Switch) -> bool:
    regions = [view.region(switch, index) for index in range(3)]
    pixels = view.size[0] / extent(view.frame)[0]
    return all(overlap(one, other) <= MAX_SHARED for one, other in permutations(regions, 2)) and all(
        switch.off_axis_degrees(view.camera, index) >= MIN_OFF_AXIS_DEGREES
        and extent(region).max() * pixels >= MIN_POLE_PIXELS
        and _swing(view.camera, switch, index) >= MIN_SWING
        and _most_swept(view.sweep(switch, index), regions[:index] + regions[index + 1 :]) <= MAX_SWEPT
        for index, region in enumerate(regions)
    )


def _most_swept(sweep: Window | None, neighbours: list[Window]) -> float:
    return 0 if sweep is None else max(overlap(region, sweep) for region in neighbours)


def _swing(camera: Camera, switch: Switch, index: int) -> float:
    """A blade that swings straight at the camera seems to stay on its path."""
    closed, early = (
        camera.project(playing(switch.pole_at(index, travel), Role.BLADE, Role.TIP)[:, CENTRE])
        for travel in (0, EARLY_TRAVEL)
    )
    start, end = camera.project(switch.origins[index] + np.outer((-0.5, 0.5), switch.path))
    along = end - start
    return float(np.abs((early - closed) @ (-along[1], along[0])).max() / (along @ along))


def with_margin(outline: Window) -> Window:
    return grown(outline, np.tile(REGION_MARGIN * extent(outline).max() / extent(outline), 2))
