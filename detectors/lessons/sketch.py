"""A crop's edges, in a form that changes little with exposure, haze or uneven light."""

from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.runtime.crops import Grey
from detectors.runtime.reading import Reading

Field = NDArray[np.float32]

NEIGHBOURHOOD = (5, 5)
NOISE_SLOPE = 1.0  # grey levels a cell: fainter edges are not raised to full strength
FAINT_SHARE = 0.1  # likewise, of the crop's mean edge energy
UPRIGHT_WEIGHT = 0.5  # a closed blade lies level in its crop, and posts or cladding must not drown it
SMOOTHING = 0.8  # cells; widens the pull of an edge when two sketches are aligned


class Sketch:
    """At half the crop's size, which smooths away noise and patterns that a pixel's shift would alter."""

    def __init__(self, crop: Grey, reading: Reading) -> None:
        self.shades: Field = np.asarray(cv2.pyrDown(crop.astype(np.float32)))
        self.size = self.shades.shape[::-1]
        self.edges = edges(self.shades)
        self.smooth = cv2.GaussianBlur(self.edges, (5, 5), SMOOTHING)
        self.coarse = cv2.pyrDown(self.edges)
        self.blade = cv2.resize(reading.blade.astype(np.float32), self.size)

    @cached_property
    def solver(self) -> Field:
        """Turns a difference from these edges into a stretch and a shift across, then down (Lucas-Kanade)."""
        down, across = np.gradient(self.smooth, axis=(0, 1))
        y, x, _ = np.indices(self.smooth.shape, np.float32)
        effects = np.stack((across * x, across, down * y, down)).reshape(4, -1)
        return np.asarray(np.linalg.pinv(effects @ effects.T, 1e-9) @ effects)


def edges(shades: Field) -> Field:
    """Rows, columns, then the slope across and down. A dim blade counts as much as a bright insulator."""
    across, down = (
        cv2.Sobel(shades, -1, 1, 0, scale=UPRIGHT_WEIGHT / 8),
        cv2.Sobel(shades, -1, 0, 1, scale=1 / 8),
    )
    power = across * across + down * down
    usual = np.sqrt(cv2.blur(power, NEIGHBOURHOOD) + (NOISE_SLOPE**2 + FAINT_SHARE * cv2.mean(power)[0]))
    return np.asarray(cv2.merge((across / usual, down / usual)))


def energy(slopes: Field) -> Field:
    squares = slopes * slopes
    return np.asarray(squares[..., 0] + squares[..., 1])
