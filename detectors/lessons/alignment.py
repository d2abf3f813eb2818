"""Finds how to lay a crop over a taught one."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from detectors.lessons.sketch import Sketch

Warp = NDArray[np.float64]  # from a taught sketch's cells to the seen one's

DOWN, ACROSS = 3, 4  # the search's reach, in coarse cells of four pixels
MIN_AGREEMENT = 0.35  # as a correlation; under it, the scene or its light is another
TWINS = 0.97  # frames a moment apart agree better than this, and only the nearest of them is tried
TINY = 1e-3  # a blank crop has no edges to divide by
STEPS = 4
GAIN = 1.3  # a plain step falls short, as two pictures never share all their edges
SETTLED = 0.1  # cells
# Only stretch and shift are fitted, since a turn could undo the blade's own.
FITTED = ([0, 0, 1, 1], [0, 2, 1, 2])
BACKWARDS = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP


class Gallery:
    """Taught sketches, set out so that one product tries them all at every coarse shift."""

    def __init__(self, sketches: Sequence[Sketch]) -> None:
        cores = np.array([sketch.coarse[DOWN:-DOWN, ACROSS:-ACROSS] for sketch in sketches])
        self._window = cores.shape[1:]
        self._cores = np.column_stack([core.ravel() / (np.linalg.norm(core) + TINY) for core in cores])
        self._twins = self._cores.T @ self._cores > TWINS

    def nearest(self, seen: Sketch) -> Iterator[tuple[int, Warp]]:
        """The sketches that are worth a close look, best first, each with its shift."""
        windows = sliding_window_view(seen.coarse, self._window).reshape(-1, len(self._cores))
        agreement = windows @ self._cores / (np.linalg.norm(windows[len(windows) // 2]) + TINY)
        best = agreement.max(axis=0)
        while best[index := int(best.argmax())] > MIN_AGREEMENT:
            down, across = divmod(int(agreement[:, index].argmax()), 2 * ACROSS + 1)
            yield index, np.array([[1, 0, 2 * (across - ACROSS)], [0, 1, 2 * (down - DOWN)]], float)
            best[index] = best[self._twins[index]] = 0


def refined(warp: Warp, seen: Sketch, taught: Sketch) -> Warp:
    warp = warp.copy()
    width, height = taught.size
    for _ in range(STEPS):
        # Cells outside the seen crop keep the taught edges, and so pull neither way.
        laid = taught.smooth.copy()
        cv2.warpAffine(seen.smooth, warp, taught.size, laid, BACKWARDS, cv2.BORDER_TRANSPARENT)
        step = GAIN * (taught.solver @ (laid - taught.smooth).ravel())
        warp[FITTED] -= step
        if np.abs(step * (width, 1, height, 1)).max() < SETTLED:
            break
    return warp
