"""Pictures with labelled boxes, whatever format they came in."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from detectors.runtime.boxes import Box, Size
from detectors.runtime.fitting import Pixels
from detectors.runtime.pictures import load_picture
from detectors.thermal.palettes import heat_of

IGNORED = -2  # in place of a class: finding this is neither right nor wrong


class Mark(NamedTuple):
    label: str
    box: Box
    ignored: bool = False  # COCO's `iscrowd`, or VOC's `difficult`


@dataclass(frozen=True, slots=True)
class Sample:
    path: Path
    size: Size  # this and the boxes are of the picture turned the right way up
    marks: tuple[Mark, ...]
    split: str | None  # train, val or test, where the folders' names say so


@dataclass(frozen=True, slots=True)
class Dataset:
    classes: tuple[str, ...]
    samples: tuple[Sample, ...]


def as_seen(path: Path, channels: int, heat: bool) -> Pixels:
    return heat_of(load_picture(path, 3)) if heat else load_picture(path, channels)
