"""Measures a model that finds boxes. The average precisions are those of the COCO library."""

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster
from numpy.typing import NDArray

from detectors.errors import DetectorError
from detectors.runtime.boxes import Box
from detectors.runtime.detection import Detection, position_of
from detectors.runtime.finder import Finder
from detectors.runtime.merging import areas, ious, shared_areas
from detectors.training.samples import Sample, as_seen

LEAST_SCORE = 0.005  # for the curves; precision and recall are at the threshold
MATCH = 0.5  # IoU


@dataclass(frozen=True, slots=True)
class Measures:
    classes: tuple[str, ...]
    precisions: NDArray[
        np.floating
    ]  # by IoU from 0.5 to 0.95, recall and class; -1 for a class with no boxes
    confusion: NDArray[
        np.integer
    ]  # true class by found class, at the threshold; the last of each is "nothing"
    fps: float

    def rows(self) -> list[dict[str, object]]:
        """All classes together, as their mean, and then each that has boxes or detections."""
        right = np.diag(self.confusion)[:-1]
        true, found = self.confusion.sum(axis=1)[:-1], self.confusion.sum(axis=0)[:-1]
        opens = np.array([position_of(name) == "open" for name in (*self.classes, "")])
        false_open = self.confusion[~opens].sum(axis=0)[:-1] * opens[:-1]

        def row(name: str, chosen: NDArray[np.bool_]) -> dict[str, object]:
            known = chosen & (true > 0)
            counts = {"class": name, "boxes": int(true[chosen].sum()), "found": int(found[chosen].sum())}
            figures = {}
            if known.any():
                p, r = (right / found.clip(1))[known].mean(), (right[known] / true[known]).mean()
                curves = self.precisions[:, :, known]
                figures = {"precision": p, "recall": r, "f1": 2 * p * r / max(p + r, 1e-9)}
                figures |= {"map50": curves[0].mean(), "map50_95": curves.mean()}
            rounded = {key: round(float(value), 4) for key, value in figures.items()}
            return {**counts, **rounded, "false_open": int(false_open[chosen].sum())}

        each = np.eye(len(self.classes), dtype=bool)
        return [row("all", np.ones(len(each), bool))] + [
            row(name, each[index]) for index, name in enumerate(self.classes) if true[index] or found[index]
        ]


def measure(
    finder: Finder,
    samples: Sequence[Sample],
    min_score: float | None = None,
    tile: bool = False,
    positions: bool = False,
) -> Measures:
    """With `positions`, all labels that end in one position are one class."""

    def named(label: str) -> str:
        return (positions and position_of(label)) or label

    samples = [
        replace(one, marks=tuple(m._replace(label=named(m.label)) for m in one.marks)) for one in samples
    ]
    known = set(map(named, finder.classes))
    if known.isdisjoint(mark.label for sample in samples for mark in sample.marks if not mark.ignored):
        raise DetectorError(
            f"no box is of a class that {finder.name} knows ({', '.join(sorted(known))}); "
            "rename them, or pass --positions"
        )
    found, seconds = [], 0.0
    least = finder.card.min_score if min_score is None else min_score
    for sample in samples:
        picture = as_seen(sample.path, finder.card.channels, finder.card.heat)
        started = time.perf_counter()
        [detections] = finder.find([picture], min(least, LEAST_SCORE), tile)
        seconds += time.perf_counter() - started
        found.append([replace(one, label=named(one.label)) for one in detections])
    return compare(
        samples, found, known, lambda one: finder.card.reports(one, min_score), len(samples) / seconds
    )


def compare(
    samples: Sequence[Sample],
    found: Sequence[Sequence[Detection]],
    known: Iterable[str],
    reported: Callable[[Detection], bool],
    fps: float,
) -> Measures:
    classes = tuple(sorted({*known, *(mark.label for sample in samples for mark in sample.marks)}))
    confusion = np.zeros((len(classes) + 1,) * 2, int)
    for sample, detections in zip(samples, found, strict=True):
        for pair in _pairs(sample, list(filter(reported, detections))):
            confusion[tuple(-1 if label is None else classes.index(label) for label in pair)] += 1
    return Measures(classes, _precisions(samples, found, classes), confusion, fps)


def _pairs(sample: Sample, detections: Sequence[Detection]) -> list[tuple[str | None, str | None]]:
    """True and found labels. Each detection, best first, takes the free box that it overlaps most."""
    free = [mark for mark in sample.marks if not mark.ignored]
    ignored = np.reshape([mark.box for mark in sample.marks if mark.ignored], (-1, 4))
    pairs: list[tuple[str | None, str | None]] = []
    for detection in detections:
        box = np.array(detection.box)
        overlaps = ious(box, np.reshape([mark.box for mark in free], (-1, 4)))
        if (overlaps >= MATCH).any():
            pairs.append((free.pop(overlaps.argmax()).label, detection.label))
        elif not (shared_areas(box, ignored) >= MATCH * areas(box)).any():
            pairs.append((None, detection.label))
    return pairs + [(mark.label, None) for mark in free]


def _precisions(
    samples: Sequence[Sample], found: Sequence[Sequence[Detection]], classes: Sequence[str]
) -> NDArray[np.floating]:
    numbers = count(1)

    def entry(picture: int, label: str, box: Box, **more: float) -> dict[str, object]:
        x0, y0, x1, y1 = box
        place = {"bbox": [x0, y0, x1 - x0, y1 - y0], "area": (x1 - x0) * (y1 - y0)}
        return {
            "id": next(numbers),
            "image_id": picture,
            "category_id": classes.index(label),
            **place,
            **more,
        }

    def coco(annotations: list[dict[str, object]]) -> COCO:
        return COCO(
            {
                "images": [{"id": number} for number in range(len(samples))],
                "categories": [{"id": number, "name": name} for number, name in enumerate(classes)],
                "annotations": annotations,
            }
        )

    truths = [
        entry(n, m.label, m.box, iscrowd=int(m.ignored)) for n, one in enumerate(samples) for m in one.marks
    ]
    answers = [
        entry(n, d.label, d.box, score=d.score, iscrowd=0) for n, some in enumerate(found) for d in some
    ]
    evaluation = COCOeval_faster(coco(truths), coco(answers), "bbox")
    evaluation.evaluate()
    evaluation.accumulate()
    return np.asarray(evaluation.eval["precision"][:, :, :, 0, -1])  # of all areas, with 100 detections
