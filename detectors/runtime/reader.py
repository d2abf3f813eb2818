"""Runs the reader's model file on pole crops."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from detectors.errors import DetectorError
from detectors.runtime.crops import WHOLE, Grey, Size, cut
from detectors.runtime.limits import within_limits
from detectors.runtime.reading import Reading
from detectors.runtime.thresholds import Thresholds

SHIPPED = Path(__file__).parents[1] / "weights" / "reader.onnx"
CLASSES = ("open", "closed", "intermediate", "no_switch")
INPUT = "crops"
OUTPUTS = ("scores", "travel", "blade", "features")
BEYOND_DOUBT = 0.9


class Reader:
    def __init__(self, path: Path | None = None, threads: int = 1) -> None:
        path = path or SHIPPED
        try:
            model = path.read_bytes()
        except OSError as error:
            raise DetectorError(f"{path}: {error.strerror}") from error
        self.sha256 = hashlib.sha256(model).hexdigest()
        self.name = f"reader-{self.sha256[:6]}"
        try:
            self._session = _session(model, threads)
            metadata = self._session.get_modelmeta().custom_metadata_map
            classes = json.loads(metadata["classes"])
            self._columns = {name: classes.index(name) for name in CLASSES}
            width, height = json.loads(metadata["size"])
            self.size: Size = (width, height)
            self.thresholds = Thresholds(**json.loads(metadata["thresholds"]))
            self.provenance: dict[str, object] = json.loads(metadata["provenance"])
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise DetectorError(
                f"{path}: not a reader; give a file from `bladewatch train reader`"
            ) from error

    def read(self, crops: Grey, earthing: Sequence[bool] | None = None) -> list[Reading]:
        """Takes crops from `crops.cut` at `self.size`, stacked: crops, rows, columns."""
        if len(crops) == 0:
            return []
        scores, travel, blade, features = self._session.run(OUTPUTS, {INPUT: crops})
        # A second look at the mirrored crop steadies the doubtful ones. The usual crop is spared it.
        doubtful = scores[:, [self._columns["closed"], self._columns["no_switch"]]].max(axis=1) < BEYOND_DOUBT
        if doubtful.any():
            [mirrored] = self._session.run(OUTPUTS[:1], {INPUT: crops[doubtful, :, ::-1].copy()})
            scores[doubtful] = (scores[doubtful] + mirrored) / 2
        blade, features = blade.astype(np.float16), features.astype(np.float16)
        readings = []
        for index, row in enumerate(scores.tolist()):
            named = {name: row[column] for name, column in self._columns.items()}
            position = self.thresholds.verdict(named, earthing is not None and earthing[index])
            readings.append(Reading(position, named, float(travel[index]), blade[index], features[index]))
        return readings

    def read_picture(self, picture: Grey, earthing: bool = False) -> Reading:
        """Takes one pole's region at the camera's own resolution."""
        [reading] = self.read(cut(picture, WHOLE, self.size)[None], [earthing])
        return within_limits(reading, max(picture.shape), earthing)


def _session(model: bytes, threads: int) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads would burn CPU
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
