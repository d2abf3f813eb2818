"""Rendered layers on disk: one memory-mapped array for each run of `synth layers`."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from detectors.errors import DetectorError
from detectors.synthetic.labels import Label
from detectors.synthetic.records import open_records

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


class Layer(NamedTuple):
    pixels: NDArray[np.uint8]  # day and infrared (both times cover), cover, role
    label: Label
    upright: bool
    type: str  # empty for clutter


class LayerFiles:
    """Every layer in a folder, by index."""

    def __init__(self, folder: Path) -> None:
        self._files = [open_records(path, RECORD, "layers") for path in sorted(folder.glob("*.npy"))]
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
