"""The full search: the pose at which a picture's outline best fits a look's, and how sure that is."""

import cmath
from collections.abc import Sequence
from dataclasses import dataclass
from math import radians

import cv2
import numpy as np
from numpy.typing import NDArray

from detectors.view.grid import CAPTION_ROWS, HEIGHT, WIDTH, Mask, scenery
from detectors.view.outline import PADDED, Outline, Spectrum, dot, spectrum, whiten
from detectors.view.pose import Pose

Surface = NDArray[np.float32]  # the agreement at every shift, with no shift in the middle

MIN_EVIDENCE = 4.0  # in standard deviations of the agreement at other shifts
CLEAR_LIKENESS = 0.4  # a fit this good is no leftover of a better one at another roll or zoom

# A twist is handled as its logarithm: zoom + i roll.
ROLL_STEP, ZOOM_STEP = 1j * radians(1.5), 0.03
ROLLS = [step * ROLL_STEP for step in range(-4, 5)]
ZOOMS = [step * ZOOM_STEP for step in range(-10, 11) if abs(step) > 1]
MAX_CLIMB = 4  # half steps

PEAKS = 4  # weighed in each sweep
PEAK_RADIUS = 2  # cells
RIVAL_MARGIN = 0.02  # of likeness, by which a fit must beat the camera's staying where it was

# Different views can agree along a line of caption, a wire or a post, so the best strips do not count.
LEVEL_STRIPS, UPRIGHT_STRIPS = 3, 1
STRIP = 6  # cells across

_SHIFTS = np.add.outer(1j * (np.arange(PADDED[0]) - PADDED[0] // 2), np.arange(PADDED[1]) - PADDED[1] // 2)
_OVERLAP = (1 - abs(_SHIFTS.real) / WIDTH) * (1 - abs(_SHIFTS.imag) / (HEIGHT - 2 * CAPTION_ROWS))
_NEAR = _OVERLAP > 0.6
# Far shifts are searched too, and not marked down for their small overlap: a camera that has turned
# to the next bay must be found there, not at the nearest look-alike.
_FAIRNESS = ((_OVERLAP > 0.3) / np.sqrt(_OVERLAP)).astype(np.float32)


@dataclass(frozen=True, slots=True)
class Fit:
    pose: Pose
    evidence: float  # how far the agreement stands above chance
    likeness: float  # the correlation where the two overlap: 1 for equal pictures

    @property
    def found(self) -> bool:
        return self.evidence >= MIN_EVIDENCE

    @property
    def clear(self) -> bool:
        return self.found and self.likeness >= CLEAR_LIKENESS


class Search:
    """One picture, to be fitted to any number of looks."""

    def __init__(self, outline: Outline) -> None:
        self._outline = whiten(outline, scenery())
        self._spectra: dict[complex, Spectrum] = {}

    def spectrum(self, twist: complex) -> Spectrum:
        if twist not in self._spectra:
            self._spectra[twist] = spectrum(self.at(Pose(cmath.exp(twist))))
        return self._spectra[twist]

    def at(self, pose: Pose) -> Outline:
        return pose.pull_back(self._outline)

    def weigh(self, template: Outline, pose: Pose) -> Fit:
        """The fit at one pose, with no search for a better one."""
        return _Pairing(self, template, pose).weigh(pose)

    def slide(self, template: Outline, held: Pose) -> Fit:
        """The best shift with every strip counted, for a template as narrow as a row of poles."""
        pairing = _Pairing(self, template, held, strict=False)
        return pairing.sweep([cmath.log(held.twist)], pairing.weigh(held))

    def fit(self, template: Outline, held: Pose) -> Fit:
        """The best fit to a look's whitened outline. `held` is where the camera was last seen."""
        pairing = _Pairing(self, template, held)
        best = pairing.sweep([cmath.log(held.twist)], pairing.weigh(held))
        if not best.clear:
            best = pairing.sweep(ROLLS, best)
        if best.evidence < MIN_EVIDENCE / 2:
            return best
        best = pairing.refine(best)
        if not best.clear:
            # A zoomed picture still agrees a little around its middle.
            roll = 1j * cmath.phase(best.pose.twist)
            best = pairing.sweep([zoom + roll for zoom in ZOOMS], best)
        return best


class _Pairing:
    """One picture against one look."""

    def __init__(self, search: Search, template: Outline, held: Pose, *, strict: bool = True) -> None:
        self._search = search
        self._template = template
        self._held = held
        self._strict = strict
        self._power = dot(template, template)
        self._spectrum = spectrum(template)
        self._chance = float(self._surface(cmath.log(held.twist))[_NEAR].std())

    def weigh(self, pose: Pose) -> Fit:
        outline = self._search.at(pose)
        power = dot(outline, outline)
        votes = dot(self._template, outline)
        counted = _without_best_strips(votes) if self._strict else np.ones_like(votes, np.bool_)
        overlap = (power > 0) & (self._power > 0) & counted
        agreement = float((votes * counted).sum())
        scale = float(np.sqrt((power * overlap).sum() * (self._power * overlap).sum()))
        if scale * self._chance == 0:
            return Fit(pose, 0, 0)
        return Fit(pose, agreement / self._chance, agreement / scale)

    def sweep(self, twists: Sequence[complex], best: Fit) -> Fit:
        """The best of `best` and the highest peaks at these twists."""
        peaks = []
        for twist in twists:
            surface = self._surface(twist)
            left = surface * _FAIRNESS
            for _ in range(PEAKS):
                _, height, _, (x, y) = cv2.minMaxLoc(left)
                peaks.append((height, _pose(surface, twist, x, y)))
                left[_around(x, y)] = 0
        peaks.sort(key=lambda peak: -peak[0])
        return max([best, *(self.weigh(pose) for _, pose in peaks[:PEAKS])], key=self._rank)

    def refine(self, fit: Fit) -> Fit:
        """Climbs to the nearest top in roll, then in zoom."""
        for step in (ROLL_STEP / 2, ZOOM_STEP / 2):
            for direction in (step, -step):
                start = fit
                for _ in range(MAX_CLIMB):
                    onward = self._nudge(fit.pose, direction)
                    if onward.evidence <= fit.evidence:
                        break
                    fit = onward
                if fit is not start:
                    break
        return fit

    def _nudge(self, pose: Pose, step: complex) -> Fit:
        twist = cmath.log(pose.twist) + step
        surface = self._surface(twist)
        shift = pose.shift / pose.twist - _SHIFTS[0, 0]
        rows, columns = _around(round(shift.real), round(shift.imag))
        _, _, _, (x, y) = cv2.minMaxLoc(surface[rows, columns])
        return self.weigh(_pose(surface, twist, columns.start + x, rows.start + y))

    def _rank(self, fit: Fit) -> tuple[bool, float]:
        stayed = fit.pose.distance(self._held) < 1
        return fit.found, fit.likeness + RIVAL_MARGIN * stayed if fit.found else fit.evidence

    def _surface(self, twist: complex) -> Surface:
        product = cv2.mulSpectrums(self._search.spectrum(twist), self._spectrum, 0, conjB=True)
        return np.fft.fftshift(np.asarray(cv2.idft(product, flags=cv2.DFT_SCALE), np.float32)[..., 0])


def _around(x: int, y: int) -> tuple[slice, slice]:
    return (
        slice(max(y - PEAK_RADIUS, 0), y + PEAK_RADIUS + 1),
        slice(max(x - PEAK_RADIUS, 0), x + PEAK_RADIUS + 1),
    )


def _pose(surface: Surface, twist: complex, x: int, y: int) -> Pose:
    """The pose of a peak, to a fraction of a cell."""
    fraction = complex(_vertex(surface[y], x), _vertex(surface[:, x], y))
    return Pose(cmath.exp(twist), cmath.exp(twist) * (complex(_SHIFTS[y, x]) + fraction))


def _vertex(line: NDArray[np.float32], top: int) -> float:
    before, at, after = (float(line[(top + step) % line.size]) for step in (-1, 0, 1))
    bend = 2 * at - before - after
    return min(max((after - before) / (2 * bend), -0.5), 0.5) if bend > 0 else 0.0


def _without_best_strips(votes: NDArray[np.float32]) -> Mask:
    counted = np.ones_like(votes, np.bool_)
    for lines, left, strips in ((votes, counted, LEVEL_STRIPS), (votes.T, counted.T, UPRIGHT_STRIPS)):
        sums = (lines * left).sum(axis=1)
        for _ in range(strips):
            first = int(np.convolve(sums, np.ones(STRIP), "valid").argmax())
            sums[first : first + STRIP] = left[first : first + STRIP] = False
    return counted
