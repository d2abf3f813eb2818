"""Runs the reader's model file on pole crops."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.errors import DetectorError
from detectors.runtime.backends import Model
from detectors.runtime.boxes import Size
from detectors.runtime.crops import WHOLE, Grey, cut
from detectors.runtime.devices import Device
from detectors.runtime.limits import within_limits
from detectors.runtime.reading import Reading
from detectors.runtime.thresholds import Thresholds, support

SHIPPED = Path(__file__).parents[1] / "weights" / "reader.onnx"
CLASSES = ("open", "closed", "intermediate", "no_switch")
INPUT = "crops"
OUTPUTS = ("scores", "travel", "blade", "features")
BEYOND_DOUBT = 0.9
MARGINS = (6, 6, 8, 8)  # pixels above, below, left and right
WRONG = "not a reader; give a file from `bladewatch train reader`"


class Reader:
    def __init__(self, path: Path | None = None, threads: int = 1, device: Device | str = "cpu") -> None:
        path = path or SHIPPED
        model = Model(path, threads, device, WRONG)
        self.backend, self.sha256 = model.backend, model.sha256
        self.name = f"reader-{self.sha256[:6]}"
        try:
            self._columns = {name: model.facts["classes"].index(name) for name in CLASSES}
            width, height = model.facts["size"]
            self.size: Size = (width, height)
            self.thresholds = Thresholds(**model.facts["thresholds"])
            self.provenance: dict[str, object] = model.facts["provenance"]
        except (KeyError, TypeError, ValueError) as error:
            raise DetectorError(f"{path}: {WRONG}") from error

    def read(self, crops: Grey, earthing: Sequence[bool] | None = None) -> list[Reading]:
        """Takes crops from `crops.cut` at `self.size`, stacked: crops, rows, columns."""
        if len(crops) == 0:
            return []
        scores, travel, blade, features = self.backend.run(crops)
        clarity = _clarity(blade)
        # A second look steadies the doubtful ones. The usual crop is spared it.
        doubtful = scores[:, [self._columns["closed"], self._columns["no_switch"]]].max(axis=1) < BEYOND_DOUBT
        if doubtful.any():
            again, _, blade_again, _ = self.backend.run(np.stack([*map(_another_look, crops[doubtful])]))
            scores[doubtful] = (scores[doubtful] + again) / 2
            clarity[doubtful] = (clarity[doubtful] + _clarity(blade_again)) / 2
        blade, features = blade.astype(np.float16), features.astype(np.float16)
        readings = []
        for index, row in enumerate(scores.tolist()):
            named = {name: row[column] for name, column in self._columns.items()}
            clear = float(clarity[index])
            position = self.thresholds.verdict(
                support(named, clear), earthing is not None and earthing[index]
            )
            seen = float(travel[index]), blade[index], features[index], clear
            readings.append(Reading(position, named, *seen, gap_clear=named["open"] >= self.thresholds.open))
        return readings

    def read_picture(self, picture: Grey, earthing: bool = False) -> Reading:
        """Takes one pole's region at the camera's own resolution."""
        [reading] = self.read(cut(picture, WHOLE, self.size)[None], [earthing])
        return within_limits(reading, max(picture.shape), earthing)


def _another_look(crop: Grey) -> Grey:
    """Mirrored, and from a little further away."""
    framed = cv2.copyMakeBorder(crop[:, ::-1], *MARGINS, cv2.BORDER_REPLICATE)
    return np.asarray(cv2.resize(framed, crop.shape[::-1]))


def _clarity(blades: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(np.square(blades).sum(axis=(1, 2)) / (blades.sum(axis=(1, 2)) + 1e-6))
