"""Rendered layers on disk: one memory-mapped array for each run of `synth layers`."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detectors.errors import DetectorError
from detectors.synthetic.labels import Label

SIZE = (192, 80)
MARGIN = 0.05  # of the region, on each side, so that training can shift and turn it
RECORD = np.dtype(
    [
        ("pixels", np.uint8, (SIZE[1], SIZE[0], 4)),
        ("label", np.float32, len(Label._fields)),
        ("upright", np.bool_),
        ("type", "S24"),
    ]
)


@dataclass(frozen=True, slots=True)
class Layer:
    pixels: NDArray[np.uint8]  # day and infrared (both times cover), cover, role
    label: Label
    upright: bool
    type: str  # empty for clutter


def save_layers(path: Path, layers: Iterable[tuple[int, Layer]], count: int) -> None:
    """Takes `count` layers, numbered from 0."""
    unfinished = path.with_suffix(".part")
    records = np.lib.format.open_memmap(unfinished, "w+", RECORD, (count,))
    for index, layer in layers:
        records[index] = layer.pixels, layer.label, layer.upright, layer.type
    records.flush()
    unfinished.rename(path)


class LayerFiles:
    """Every layer in a folder, by index."""

    def __init__(self, folder: Path) -> None:
        self._files = [_open(path) for path in sorted(folder.glob("*.npy"))]
        if not self._files:
            raise DetectorError(f"{folder}: no layers here; make some with `bladewatch synth layers`")
        self._places = [(file, row) for file in self._files for row in range(len(file))]

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: int) -> Layer:
        file, row = self._places[index]
        pixels, label, upright, switch_type = file[row]
        return Layer(pixels, Label(*label.tolist()), bool(upright), switch_type.decode())

    def clutter(self) -> list[Layer]:
        return [
            self[int(index)]
            for index in np.flatnonzero(np.concatenate([f["type"] == b"" for f in self._files]))
        ]


def _open(path: Path) -> NDArray[np.void]:
    problem = DetectorError(f"{path}: not a file of layers; move it out of this folder")
    try:
        records = np.asarray(np.load(path, mmap_mode="r"))
    except (OSError, ValueError, EOFError) as error:
        raise problem from error
    if records.dtype != RECORD:
        raise problem
    return records
