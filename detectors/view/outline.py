"""What day and night have in common: the directions of a picture's edges.

Each cell holds a vector at twice the edge's angle, so light on dark and dark on light are alike.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.crops import Grey
from detectors.view.grid import HEIGHT, RIM_COLUMNS, WIDTH, Mask, scenery

Outline = NDArray[np.float32]  # HEIGHT x WIDTH x 2
Spectrum = NDArray[np.float32]

DETAIL = (4 * WIDTH, 4 * HEIGHT)  # fine enough to tell an object's sharp edge from a shadow's soft one
PADDED = (108, 192)  # rows and columns of a spectrum
FAINT_GRADIENT = 4.0  # weaker edges fade out, and stronger ones count alike
GRAIN = 4  # times the energy of the quietest quarter of the cells
GRAIN_ENERGIES = (0.1, 40.0)  # more than this is the texture of a busy scene
GLARE_LEVEL = 220
MAX_GLARE = 0.1  # share of a side
NEIGHBOURHOOD = 9  # cells
WHITENING_FLOOR = 0.3  # of the mean power, so that empty frequencies are not raised to noise

_LIFT_SHADOWS = (21 * np.sqrt(np.arange(256) + 10)).astype(np.float32)
_SMOOTH = np.array([1, 8, 14, 8, 1], np.float32) / 32
_SLOPE = np.array([-1, -3, 0, 3, 1], np.float32) / 10


def shrink(picture: Grey) -> Grey:
    """The picture at the size that `trace` takes."""
    # INTER_AREA is only quick for a whole factor.
    sampled = cv2.resize(picture, (3 * DETAIL[0], 3 * DETAIL[1])) if picture.shape[1] > DETAIL[0] else picture
    shrinks = sampled.shape[1] > DETAIL[0]
    return np.asarray(
        cv2.resize(sampled, DETAIL, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
    )


def trace(shrunk: Grey) -> Outline:
    lifted = cv2.LUT(shrunk, _LIFT_SHADOWS)
    x = np.asarray(cv2.sepFilter2D(lifted, -1, _SLOPE, _SMOOTH), np.float32)
    y = np.asarray(cv2.sepFilter2D(lifted, -1, _SMOOTH, _SLOPE), np.float32)
    xx, yy = x * x, y * y
    energy = xx + yy
    cell_energy = _pool(energy)
    around = cv2.blur(cell_energy, (NEIGHBOURHOOD // 2 + 1,) * 2) + FAINT_GRADIENT**2
    weight = 1 / (energy + np.asarray(cv2.resize(around, DETAIL), np.float32))
    outline = np.dstack([_pool((xx - yy) * weight), 2 * _pool(x * y * weight)])
    # A sensor's grain is partly fixed, so in the dark it would match itself wherever the camera looks.
    grain = np.clip(GRAIN * np.quantile(cell_energy[::2, ::2], 0.25), *GRAIN_ENERGIES)
    outline *= (cell_energy**2 / (cell_energy**2 + grain**2))[..., None]
    return keep(outline, _without_glare(shrunk))


def _without_glare(shrunk: Grey) -> Mask:
    mask = scenery()
    bright = cv2.resize(shrunk, (WIDTH, HEIGHT), interpolation=cv2.INTER_NEAREST) > GLARE_LEVEL
    for side in (np.s_[:, :RIM_COLUMNS], np.s_[:, -RIM_COLUMNS:]):
        if bright[side].mean() > MAX_GLARE:
            mask[side] = False
    return mask


def keep(outline: Outline, mask: Mask) -> Outline:
    return np.asarray(cv2.copyTo(outline, mask.view(np.uint8)))


def whiten(outline: Outline, mask: Mask) -> Outline:
    """Evens out the spectrum, so that long lines and repeating patterns weigh less than unique detail."""
    outline = keep(outline, mask)  # first, so that nothing spreads out of the regions
    # Without its local mean, a field of upright lines no longer resembles every other one.
    mean = np.asarray(cv2.blur(outline, (NEIGHBOURHOOD,) * 2), np.float32)
    waves = spectrum(keep(outline - mean, mask))
    power = np.fft.ifftshift(cv2.blur(np.fft.fftshift(dot(waves, waves)), (7, 7)))
    gain = 1 / np.sqrt(power + WHITENING_FLOOR * power.mean() + np.float32(1e-6))
    return keep(
        np.asarray(cv2.idft(waves * cv2.merge([gain, gain]), flags=cv2.DFT_SCALE))[:HEIGHT, :WIDTH], mask
    )


def spectrum(outline: Outline) -> Spectrum:
    padded = cv2.copyMakeBorder(outline, 0, PADDED[0] - HEIGHT, 0, PADDED[1] - WIDTH, cv2.BORDER_CONSTANT)
    return np.asarray(cv2.dft(padded))


def dot(a: Outline, b: Outline) -> NDArray[np.float32]:
    """The agreement in each cell."""
    product = a * b
    return product[..., 0] + product[..., 1]


def _pool(layer: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.asarray(cv2.resize(layer, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA))
