"""Two rendered views side by side, chosen as easy, with each pole's true label and box."""

from pathlib import Path

import numpy as np

from detectors.runtime.detection import position_of
from detectors.runtime.merging import ious
from detectors.runtime.pictures import load_picture

POLES = [
    ("single-arm-horizontal-closed", (291, 69, 428, 122)),
    ("single-arm-horizontal-closed", (184, 113, 331, 174)),
    ("single-arm-horizontal-closed", (51, 168, 208, 241)),
    ("single-arm-horizontal-intermediate", (670, 202, 833, 254)),
    ("single-arm-horizontal-open", (635, 118, 776, 160)),
    ("single-arm-horizontal-intermediate", (608, 53, 734, 88)),
]


def yard_frame():
    return load_picture(Path(__file__).with_suffix(".jpg"), 3), [(name, np.array(box)) for name, box in POLES]


def rightly_found(detections, poles):
    return sum(
        any(one.position == position_of(name) and ious(box, np.array(one.box)) > 0.5 for one in detections)
        for name, box in poles
    )
