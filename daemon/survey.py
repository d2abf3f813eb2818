"""From the poles found in a camera's pictures to proposed switches. Pure logic."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import median

from detectors.runtime.boxes import Box, Region, Size, in_fractions, in_pixels, length, overlap
from detectors.runtime.detection import Detection

POLE_NAMES = "ABC"
SAME_POLE = 0.4  # of two boxes' union, that they share
# What the poles of one switch keep to: lengths within this ratio, and at most this many lengths apart.
MAX_SIZE_RATIO, MAX_PITCH = 1.8, 2.5
MAX_POLES = 60  # of one picture, the best; the grouping grows with their cube


@dataclass(frozen=True, slots=True)
class Proposal:
    """One switch, as far as pictures can tell which poles belong together."""

    poles: dict[str, Region]
    label: str
    position: str | None
    score: float


def propose(found: Sequence[Sequence[Detection]], size: Size, known: Iterable[Region] = ()) -> list[Proposal]:
    """Takes the detections of one or more pictures of that size. Regions in `known` are left out."""
    taken = [in_pixels(region, size) for region in known]
    poles = [pole for pole in _steady(found) if not any(_covers(box, pole.box) for box in taken)]
    proposals = []
    for group in sorted(_grouped(poles[:MAX_POLES]), key=lambda group: min(pole.box for pole in group)):
        best = max(group, key=lambda pole: pole.score)
        regions = (_rounded(in_fractions(pole.box, size)) for pole in _in_order(group))
        score = min(pole.score for pole in group)
        proposals.append(
            Proposal(dict(zip(POLE_NAMES, regions, strict=False)), best.label, best.position, score)
        )
    return proposals


def _steady(found: Sequence[Sequence[Detection]]) -> list[Detection]:
    """The poles that most of the pictures show, each with its median box, the best first."""
    sightings: list[list[Detection]] = []
    for one in sorted((one for picture in found for one in picture), key=lambda one: -one.score):
        if same := next((seen for seen in sightings if overlap(seen[0].box, one.box) >= SAME_POLE), None):
            same.append(one)
        else:
            sightings.append([one])
    poles = []
    for seen in (seen for seen in sightings if len(seen) > len(found) / 2):
        x0, y0, x1, y1 = map(median, zip(*(one.box for one in seen), strict=True))
        [(label, _)] = Counter(one.label for one in seen).most_common(1)
        poles.append(Detection(label, median(one.score for one in seen), (x0, y0, x1, y1)))
    return poles


def _grouped(poles: Sequence[Detection]) -> list[Sequence[Detection]]:
    """The tightest, most even rows of three first, then pairs, then what is left."""
    groups: list[Sequence[Detection]] = []
    left = list(poles)
    for count in (3, 2, 1):
        rows = [row for row in map(_in_order, combinations(left, count)) if _alike(row)]
        for row in sorted(rows, key=_looseness):
            if all(pole in left for pole in row):
                groups.append(row)
                left = [pole for pole in left if pole not in row]
    return groups


def _alike(row: Sequence[Detection]) -> bool:
    lengths = [length(pole.box) for pole in row]
    return (
        len({(pole.position, _upright(pole.box)) for pole in row}) == 1
        and max(lengths) <= MAX_SIZE_RATIO * min(lengths)
        and all(abs(step) <= MAX_PITCH * max(lengths) for step in _steps(row))
    )


def _looseness(row: Sequence[Detection]) -> float:
    steps = _steps(row)
    uneven = sum(abs(later - earlier) for earlier, later in pairwise(steps))
    return (sum(map(abs, steps)) + 2 * uneven) / length(row[0].box)


def _in_order(poles: Iterable[Detection]) -> list[Detection]:
    """From left to right, or from the top if they stand one above another."""
    across = sorted(poles, key=lambda pole: _middle(pole.box).real)
    down = sorted(across, key=lambda pole: _middle(pole.box).imag)
    return across if sum(_steps(across)).real >= sum(_steps(down)).imag else down


def _steps(row: Sequence[Detection]) -> list[complex]:
    return [_middle(later.box) - _middle(earlier.box) for earlier, later in pairwise(row)]


def _covers(region: Box, box: Box) -> bool:
    middle = _middle(box)
    return region[0] <= middle.real <= region[2] and region[1] <= middle.imag <= region[3]


def _rounded(region: Region) -> Region:
    x0, y0, x1, y1 = (round(min(max(at, 0), 1), 4) for at in region)
    return x0, y0, x1, y1


def _middle(box: Box) -> complex:
    return complex(box[0] + box[2], box[1] + box[3]) / 2


def _upright(box: Box) -> bool:
    return box[3] - box[1] > box[2] - box[0]
