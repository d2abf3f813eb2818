"""Rendered scenes on disk: one memory-mapped array for each run of `synth scenes`."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from detectors.errors import DetectorError
from detectors.runtime.detection import POSITIONS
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


def save_scenes(path: Path, scenes: Iterable[tuple[int, Scene]], count: int) -> None:
    """Takes `count` scenes, numbered from 0."""
    unfinished = path.with_suffix(".part")
    records = np.lib.format.open_memmap(unfinished, "w+", RECORD, (count,))
    for index, scene in scenes:
        records[index] = tuple(scene)
    records.flush()
    unfinished.rename(path)


def scene_files(folder: Path) -> list[Path]:
    return sorted(folder.glob("scenes-*.npy"))


def load_scenes(folder: Path) -> list[Scene]:
    scenes: list[Scene] = []
    for path in scene_files(folder):
        try:
            records = np.asarray(np.load(path, mmap_mode="r")).astype(RECORD, casting="no", copy=False)
        except (OSError, ValueError, EOFError, TypeError) as error:
            raise DetectorError(f"{path}: not a file of scenes; move it out of this folder") from error
        scenes += map(Scene, *(records[name] for name in Scene._fields))
    return scenes
