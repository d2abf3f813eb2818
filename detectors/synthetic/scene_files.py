"""Rendered scenes on disk: one memory-mapped array for each run of `synth scenes`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from detectors.runtime.detection import POSITIONS
from detectors.synthetic.records import open_records
from detectors.synthetic.solids import Vector

TYPES = (
    "centre-break",
    "vertical-break",
    "single-arm-horizontal",
    "single-arm-vertical",
    "double-arm-vertical",
)
CLASSES = tuple(f"{name}-{position}" for name in TYPES for position in POSITIONS)
ABSENT, DOUBTFUL = -1, -2  # in place of a class
SIZE = (224, 192)
RECORD = np.dtype(
    [
        ("pixels", np.uint8, (SIZE[1], SIZE[0], 4)),
        ("boxes", np.float32, (3, 4)),
        ("labels", np.int8, 3),
        ("needed", np.float32, 4),
    ]
)


class Scene(NamedTuple):
    pixels: NDArray[np.uint8]  # as a layer's
    boxes: Vector  # the middle pole's region first, then its neighbours'
    labels: NDArray[np.integer]
    needed: Vector  # the least that must show for the first label to hold


def scene_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("scenes-*.npy"))


def load_scenes(folder: Path) -> list[Scene]:
    scenes: list[Scene] = []
    for path in scene_files(folder):
        records = open_records(path, RECORD, "scenes")
        scenes += map(Scene, *(records[name] for name in Scene._fields))
    return scenes
