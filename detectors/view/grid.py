"""The coarse grid on which pictures of any size are compared."""

from collections.abc import Sequence
from math import ceil, floor

import numpy as np
from numpy.typing import NDArray

from detectors.runtime.boxes import Region

Mask = NDArray[np.bool_]

WIDTH, HEIGHT = 160, 90  # in cells
CAPTION_ROWS = 9  # cameras burn their captions and clocks into the top and bottom tenth
RIM_COLUMNS = 16  # at night the sides glare with the housing's reflection, which turns with the camera
REGION_MARGIN = 2  # the filters spread a region's content this many cells beyond it


def cells(region: Region, margin: int = 0) -> tuple[slice, slice]:
    """The rows and columns that a region touches."""
    x0, y0, x1, y1 = region
    return (
        slice(max(floor(y0 * HEIGHT) - margin, 0), ceil(y1 * HEIGHT) + margin),
        slice(max(floor(x0 * WIDTH) - margin, 0), ceil(x1 * WIDTH) + margin),
    )


def scenery(ignore: Sequence[Region] = ()) -> Mask:
    """The cells that should stay as they are: all but the caption bands and the regions."""
    mask = np.zeros((HEIGHT, WIDTH), np.bool_)
    mask[CAPTION_ROWS:-CAPTION_ROWS] = True
    for region in ignore:
        mask[cells(region, REGION_MARGIN)] = False
    return mask


def inner(ignore: Sequence[Region] = ()) -> Mask:
    """The scenery without its sides."""
    mask = scenery(ignore)
    mask[:, :RIM_COLUMNS] = mask[:, -RIM_COLUMNS:] = False
    return mask


def centre(region: Region) -> complex:
    """A region's centre as x + iy, in cells from the middle of the picture."""
    x0, y0, x1, y1 = region
    return complex((x0 + x1 - 1) / 2 * WIDTH, (y0 + y1 - 1) / 2 * HEIGHT)
