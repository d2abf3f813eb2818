"""Brings a picture to a model's input: its size, its channels, and its padding."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.boxes import Size

Pixels = NDArray[np.uint8]  # grey or RGB
PADDING_LEVEL = 114


class Layout(NamedTuple):
    """A picture is brought to `size`, and padded at its right and bottom to `padded`."""

    size: Size
    padded: Size


def size_within(size: Size, limit: Size, enlarge: bool = False) -> Size:
    factor = min(limit[0] / size[0], limit[1] / size[1], np.inf if enlarge else 1)
    return max(round(size[0] * factor), 1), max(round(size[1] * factor), 1)


def size_of(picture: NDArray[np.number]) -> Size:
    return picture.shape[1], picture.shape[0]


def fitted(picture: Pixels, limit: Size) -> Pixels:
    """Shrunk to fit, in its own proportions."""
    return resized(picture, size_within(size_of(picture), limit))


def resized(picture: Pixels, size: Size) -> Pixels:
    if size == size_of(picture):
        return picture
    shrinks = size[0] < picture.shape[1]
    return np.asarray(
        cv2.resize(picture, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
    )


def with_channels(picture: Pixels, channels: int) -> Pixels:
    if (picture.ndim == 2) == (channels == 1):
        return picture
    return np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY if channels == 1 else cv2.COLOR_GRAY2RGB))


def stacked(pictures: list[Pixels], size: Size) -> Pixels:
    """Each padded to `size`: pictures, rows, columns, channels."""
    deep = [np.atleast_3d(picture) for picture in pictures]
    batch = np.full((len(deep), size[1], size[0], deep[0].shape[2]), PADDING_LEVEL, np.uint8)
    for place, picture in zip(batch, deep, strict=True):
        place[: picture.shape[0], : picture.shape[1]] = picture
    return batch
