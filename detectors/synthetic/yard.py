"""A whole scene in colour, from one fixed camera."""

from dataclasses import dataclass

import cv2
import numpy as np

from detectors.errors import DetectorError
from detectors.runtime.boxes import Size
from detectors.synthetic import clutter, scenery
from detectors.synthetic.chance import Rng, pick
from detectors.synthetic.placement import MIN_POLE_PIXELS, View, installed
from detectors.synthetic.poles import INDOOR
from detectors.synthetic.solids import CENTRE, FINISH, Finish, Vector, Z, join, moved, scaled
from detectors.synthetic.stage import TEXTURED, Light, Picture, stage
from detectors.synthetic.switch import Switch

MAKES_TRIED = 30
GLAZES = ((0.36, 0.16, 0.12), (0.36, 0.16, 0.12), (0.62, 0.65, 0.68), (0.85, 0.83, 0.78))
COPPER = (0.72, 0.42, 0.26)
NIGHT_BACKDROP = 0.22  # how much of the lamp's light the ground, walls and trees give back


@dataclass(frozen=True, slots=True)
class Pose:
    """All that can differ between two drawings of one yard."""

    travels: tuple[tuple[float, ...], ...]  # by switch, then by pole
    night: bool = False
    person: float | None = None  # how far across the picture, from 0 to 1


class Yard:
    def __init__(self, rng: Rng, switches: list[Switch], view: View, fine: bool = False) -> None:
        self.switches, self.view, self._fine = switches, view, fine
        camera = view.camera
        indoor = switches[0].type == INDOOR
        self._scenery, papers = (
            scenery.indoors(rng, switches[0]) if indoor else scenery.outdoors(rng, switches, camera)
        )
        self._stage, self._papers = stage(view.size, fine), papers
        self._paint = _paint(rng, indoor)
        sun = (
            camera.axes[2] * rng.uniform(0.2, 1)
            + camera.axes[0] * rng.uniform(-1, 1)
            - Z * rng.uniform(0.5, 1.3)
        )
        strength = rng.uniform(0.3, 0.75)
        self._day = (
            Light(
                sun,
                strength * np.array([1, 0.97, 0.9]),
                (0.4, 0.41, 0.44),
                [strength * 0.7] * 3,
                shadows=True,
            ),
            Light(camera.axes[2] - Z, [0.5 - strength / 2] * 3),
        )
        self._night = (Light(camera.axes[2], [0.95] * 3, [0.12] * 3, [0.5] * 3),)

    @classmethod
    def random(cls, rng: Rng, switch_type: str, size: Size) -> "Yard":
        for _ in range(MAKES_TRIED):
            switch = Switch.random(rng, switch_type)
            if view := installed(rng, switch, size):
                return cls(rng, [switch], view)
        raise DetectorError(
            f"{size[0]}x{size[1]} cannot hold three poles of {MIN_POLE_PIXELS} px; use a larger size"
        )

    def draw(self, pose: Pose) -> Picture:
        """In RGB."""
        self._stage.paper(self._papers)
        camera, frame = self.view.camera, self.view.frame
        parts = [
            self._scenery,
            *(switch.at(at) for switch, at in zip(self.switches, pose.travels, strict=True)),
        ]
        if pose.person is not None:
            parts.append(self._walker(pose.person))
        solids = join(*parts)
        finishes = solids[:, FINISH].astype(int)
        colours = self._paint[finishes]
        if pose.night:
            reach = np.linalg.norm(camera.position) / np.linalg.norm(
                solids[:, CENTRE] - camera.position, axis=1
            )
            colours = (0.35 + 0.6 * colours) * np.minimum(reach, 1.2)[:, None] ** 2
            colours[np.isin(finishes, TEXTURED)] = NIGHT_BACKDROP
        lights = self._night if pose.night else self._day
        picture = self._stage.draw(solids, colours, lights, camera, frame, self.view.size)
        if not self._fine:  # a lens's softness, in place of the smooth edges that would double the cost
            picture = np.asarray(cv2.GaussianBlur(picture, (3, 3), 0.6))
        if pose.night:
            return np.repeat(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)[..., None], 3, axis=2)
        return picture

    def _walker(self, across: float) -> Vector:
        """Half-way to the switches, and large enough to hide much of a pole."""
        camera, (x0, y0, x1, y1) = self.view.camera, self.view.frame
        depth = float(np.linalg.norm(camera.position)) / 2
        ray = np.array([x0 + (x1 - x0) * (1.4 * across - 0.2), (y0 + y1) / 2, 1]) @ camera.axes
        return moved(scaled(clutter.person(), (y1 - y0) * depth * 1.5), camera.position + ray * depth)


def _paint(rng: Rng, indoor: bool) -> Vector:
    paint = np.ones((len(Finish), 3))
    alloy = rng.uniform(0.5, 0.85) * np.array([0.97, 1, 1.03])
    paint[Finish.ARM] = pick(rng, (alloy, COPPER)) if indoor else alloy
    paint[Finish.CASTING] = alloy * rng.uniform(0.8, 1.1)
    paint[Finish.CONTACT] = pick(rng, (alloy * 1.1, COPPER))
    paint[Finish.PORCELAIN] = pick(rng, GLAZES)
    paint[Finish.STEEL] = rng.uniform(0.35, 0.65) * np.array([0.95, 1, 1.04])
    paint[Finish.CONCRETE] = rng.uniform(0.55, 0.8) * np.array([1, 0.98, 0.93])
    paint[Finish.CABLE] = rng.uniform(0.3, 0.7)
    paint[Finish.DARK] = 0.1
    paint[Finish.SKY] = 0.55  # it glows, and is lit as well
    paint[Finish.CLOTHING] = pick(rng, ((0.95, 0.45, 0.1), (0.15, 0.25, 0.5)))
    return paint
