"""Lays a crop over a taught one, and finds where their edges differ."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from detectors.lessons.edges import Field, edges, energy, halved
from detectors.runtime.crops import Grey

# Stretch and shift across, then down. There is no turn, since a turn could undo the blade's own.
Fit = NDArray[np.float64]

REACH = (3, 4)  # of the search, in coarse cells: down, across
STEPS, GAIN = 4, 1.3  # a plain step falls short, as two pictures never share all their edges
SMOOTHING = 0.8  # cells; widens the pull of an edge
PATCH = (5, 5)  # cells: about a blade's tip
PLAIN_ENERGY = 0.5  # keeps noise on a plain patch from counting as change
BACKWARDS = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


class Sketch:
    """A crop at half its size, with its edges."""

    def __init__(self, crop: Grey) -> None:
        self.shades = halved(crop)
        self.edges = edges(self.shades)
        self.smooth = cv2.GaussianBlur(self.edges, (5, 5), SMOOTHING)
        self.coarse = halved(self.edges)

    @cached_property
    def core(self) -> Field:
        """The part that stays in the picture at any shift, as a unit vector."""
        return np.asarray(
            cv2.normalize(self.coarse[REACH[0] : -REACH[0], REACH[1] : -REACH[1]], None)
        ).ravel()

    @cached_property
    def solver(self) -> Field:
        """Turns a difference from these edges into a step of the fit, by Lucas and Kanade's method."""
        down, across = np.gradient(self.smooth, axis=(0, 1))
        y, x, _ = np.indices(self.smooth.shape, np.float32)
        effects = np.stack((across * x, across, down * y, down)).reshape(4, -1)
        return np.asarray(np.linalg.pinv(effects @ effects.T, 1e-9) @ effects)


@dataclass(frozen=True, slots=True)
class Likeness:
    index: int  # of the nearest taught sketch
    change: Field  # by cell of that sketch: 0 for the same edges, about 1 for edges that came or went
    overall: float
    overlap: float
    warp: NDArray[np.float64]


def compare(seen: Sketch, taught: Sequence[Sketch]) -> Likeness:
    index, fit = _nearest(seen, taught)
    sketch = taught[index]
    size = sketch.shades.shape[::-1]
    for _ in range(STEPS):
        laid = cv2.warpAffine(
            seen.smooth, _warp(fit), size, sketch.smooth.copy(), BACKWARDS, cv2.BORDER_TRANSPARENT
        )
        fit -= GAIN * (sketch.solver @ (laid - sketch.smooth).ravel())
    warp = _warp(fit)
    found = edges(np.asarray(cv2.warpAffine(seen.shades, warp, size, None, BACKWARDS, cv2.BORDER_REPLICATE)))
    shared = _shared(fit, size)
    differs, total = energy(found - sketch.edges) * shared, (energy(found) + energy(sketch.edges)) * shared
    change = cv2.blur(differs, PATCH) / (cv2.blur(total, PATCH) + PLAIN_ENERGY)
    return Likeness(index, change, float(differs.sum() / (total.sum() + 1)), float(shared.mean()), warp)


def _nearest(seen: Sketch, taught: Sequence[Sketch]) -> tuple[int, Fit]:
    """Tries every sketch at every coarse shift, in one product."""
    rows, columns, channels = seen.coarse.shape
    windows = sliding_window_view(seen.coarse, (rows - 2 * REACH[0], columns - 2 * REACH[1], channels))
    cores = np.array([sketch.core for sketch in taught])
    agreement = windows.reshape(*windows.shape[:2], -1) @ cores.T
    down, across, index = np.unravel_index(agreement.argmax(), agreement.shape)
    return int(index), 2.0 * np.array([0, across - REACH[1], 0, down - REACH[0]])


def _warp(fit: Fit) -> NDArray[np.float64]:
    return np.array([[1 + fit[0], 0, fit[1]], [0, 1 + fit[2], fit[3]]])


def _shared(fit: Fit, size: tuple[int, ...]) -> Field:
    """The cells that lie clear of the border in both pictures."""
    inner = np.zeros(size[::-1], np.float32)
    inner[1:-1, 1:-1] = 1
    return np.asarray(inner * (cv2.warpAffine(inner, _warp(fit), size, None, BACKWARDS) > 0.5))
