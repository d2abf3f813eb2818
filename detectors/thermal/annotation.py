"""Draws boxes and figures on a thermogram."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from detectors.runtime.boxes import Box
from detectors.runtime.fitting import Pixels, resized, size_within
from detectors.thermal.palettes import painted
from detectors.thermal.thermograms import Thermogram

SIZE = (960, 960)
LINE_PX = 24
CALM, URGENT, WHITE = (0, 255, 255), (0, 255, 0), (255, 255, 255)  # no usual palette holds all of these


class Note(NamedTuple):
    box: Box
    text: str
    urgent: bool


def annotated(picture: Thermogram, notes: Sequence[Note], caption: str) -> bytes:
    """A JPEG, with the caption beneath."""
    colours = picture.colours
    if colours is None:
        shares = cv2.normalize(picture.levels, np.empty(0), 0, 255, cv2.NORM_MINMAX)
        colours = painted(shares.astype(np.uint8))
    width, height = size_within(picture.size, SIZE, enlarge=True)
    canvas = np.zeros((height + LINE_PX, width, 3), np.uint8)
    canvas[:height] = resized(colours, (width, height))
    for box, text, urgent in notes:
        x0, y0, x1, y1 = (round(edge * width / picture.size[0]) for edge in box)
        cv2.rectangle(canvas, (x0, y0), (x1, y1), URGENT if urgent else CALM, 2 if urgent else 1)
        _write(canvas, text, x0, max(y0, LINE_PX), URGENT if urgent else CALM)
    _write(canvas, caption, 0, height + LINE_PX, WHITE)
    return cv2.imencode(".jpg", cv2.cvtColor(canvas, cv2.COLOR_RGB2BGR))[1].tobytes()


def _write(canvas: Pixels, text: str, x: int, bottom: int, colour: tuple[int, int, int]) -> None:
    (width, height), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.55, 1)
    x = max(min(x, canvas.shape[1] - width - 4), 0)
    canvas[max(bottom - height - 8, 0) : bottom, x : x + width + 4] //= 3
    cv2.putText(canvas, text, (x + 2, bottom - 5), cv2.FONT_HERSHEY_SIMPLEX, 0.55, colour, 1)
