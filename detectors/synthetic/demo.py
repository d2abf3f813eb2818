"""The clip that `bladewatch demo` plays. Its view is chosen to read well, so it measures nothing."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from detectors.synthetic.camera import Camera
from detectors.synthetic.placement import framed
from detectors.synthetic.scenarios import Scenario, Script
from detectors.synthetic.solids import X
from detectors.synthetic.switch import Switch
from detectors.synthetic.videos import write_video
from detectors.synthetic.yard import Yard

SEED = 8
SIZE, FPS, LENGTH_S = (960, 540), 12, 40
SMALL = {"preset": "medium", "crf": "30"}
TRAVEL_S = 3
BAYS = {-1.1: (4, 22), 1.1: (13, 30)}  # where each switch stands, and when it opens and closes


def demo_yard(seed: int = SEED) -> Yard:
    rng = np.random.default_rng(seed)
    make = Switch.random(rng, "centre-break")
    switches = [replace(make, origins=make.origins + X * x) for x in BAYS]
    return Yard(rng, switches, framed(Camera.aimed((0, 0, -0.5), 0, 25, 7.5), switches, SIZE, 0.2), fine=True)


def write_demo(path: Path) -> None:
    scripts = [Script(0, TRAVEL_S) for _ in BAYS]
    for script, times in zip(scripts, BAYS.values(), strict=True):
        for at_s in times:
            script.change_over(at_s)
    write_video(
        np.random.default_rng(SEED), path, demo_yard(), Scenario("demo", scripts, LENGTH_S), FPS, SMALL
    )
