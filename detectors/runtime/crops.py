"""Cuts a pole's region out of a picture, in the form that the reader takes."""

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.boxes import Region, Size

Grey = NDArray[np.uint8]

WHOLE: Region = (0.0, 0.0, 1.0, 1.0)


def window(picture: Grey, region: Region) -> Grey:
    """The region's own pixels."""
    height, width = picture.shape
    x0, x1 = _span(region[0], region[2], width)
    y0, y1 = _span(region[1], region[3], height)
    return picture[y0:y1, x0:x1]


def cut(picture: Grey, region: Region, size: Size) -> Grey:
    """The region, turned level if it is upright, and stretched to `size`."""
    crop = window(picture, region)
    if crop.shape[0] > crop.shape[1]:
        crop = np.rot90(crop)
    shrinks = crop.shape[1] > size[0]
    return np.asarray(cv2.resize(crop, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR))


def _span(start: float, end: float, length: int) -> tuple[int, int]:
    # The length is rounded apart from the start, so that a shifted region keeps its size in pixels.
    first = round(start * length)
    last = first + round((end - start) * length)
    first = min(max(first, 0), length - 1)
    return first, min(max(last, first + 1), length)
