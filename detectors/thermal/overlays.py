"""Blanks the figures, logo and colour bar that a camera prints on its picture. They would pass for hot."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.fitting import Pixels

BORDER = 0.16  # of each side: where they are looked for
WHITE = 190
LETTER_HEIGHT = (0.015, 0.1)  # of the picture's
MIN_LETTERS = 3
MAX_BAR_WIDTH = 0.08
MIN_BAR_RANGE = 60  # grey levels, over the middle half of the picture


def without_overlays(heat: Pixels, colours: Pixels) -> Pixels:
    printed = _lettering(colours) | _colour_bar(heat) | _colour_bar(heat.T)[:, None]
    return np.where(printed, np.uint8(np.median(heat[::4, ::4])), heat)


def _lettering(colours: Pixels) -> NDArray[np.bool_]:
    """Low rows of separate white marks."""
    height, width = colours.shape[:2]
    white = cv2.inRange(colours, (WHITE,) * 3, (255,) * 3)
    gap = max(round(height * 0.05), 1) | 1
    _, _, rows, _ = cv2.connectedComponentsWithStats(cv2.dilate(white, np.ones((1, gap))))
    printed = np.zeros((height, width), bool)
    for x, y, wide, high, _ in rows[1:].tolist():
        at_border = abs((y + high / 2) / height - 0.5) > 0.5 - BORDER
        if at_border and LETTER_HEIGHT[0] < high / height < LETTER_HEIGHT[1]:
            marks = cv2.connectedComponents(white[y : y + high, x : x + wide])[0] - 1
            printed[max(y - 3, 0) : y + high + 3, x : x + wide] |= marks >= MIN_LETTERS and _is_crisp(
                colours[y : y + high, x : x + wide]
            )
    return printed


def _is_crisp(colours: Pixels) -> bool:
    """Print goes from white straight to what lies behind it. Heat that burns out has a bright fringe."""
    grey = cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)
    white = cv2.inRange(colours, (WHITE,) * 3, (255,) * 3)
    fringe = grey[cv2.dilate(white, np.ones((3, 3))) > white]
    return bool(fringe.size and np.median(fringe) < WHITE)


def _colour_bar(heat: Pixels) -> NDArray[np.bool_]:
    """The few columns near a side that run evenly from cold to hot."""
    height, width = heat.shape
    middle = heat[height // 4 : height - height // 4].astype(np.float32)
    middle -= middle.mean(axis=0)
    ramp = np.linspace(-1, 1, len(middle), dtype=np.float32)
    slope = ramp @ middle / (ramp @ ramp)
    even = slope**2 * (ramp @ ramp) > 0.97 * (middle**2).sum(axis=0)
    bar = even & (2 * np.abs(slope) > MIN_BAR_RANGE) & (np.abs(np.arange(width) / width - 0.5) > 0.5 - BORDER)
    if not 0 < bar.mean() < MAX_BAR_WIDTH:
        return np.zeros(width, bool)
    return np.asarray(np.convolve(bar, np.ones(9))[4:-4] > 0)
