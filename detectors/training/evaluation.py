"""Measures a reader on labelled crops. Needs no torch."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np

from detectors.runtime.crops import WHOLE, Grey, cut
from detectors.runtime.pictures import load_grey
from detectors.runtime.reader import Reader
from detectors.runtime.reading import Verdict
from detectors.training.labelled import NO_SWITCH, Example

ENDS = ("open", "closed")
TILE, CAPTION_HEIGHT, SHEET_COLUMNS, MAX_TILES = (320, 128), 38, 5, 200


@dataclass(frozen=True, slots=True)
class Result:
    example: Example
    position: Verdict
    scores: dict[str, float]
    clarity: float = 1.0

    @property
    def answered(self) -> bool:
        return self.position in ENDS

    @property
    def wrong(self) -> bool:
        return self.answered and self.position != self.example.label

    @property
    def forced_choice(self) -> str:
        return max(ENDS, key=self.scores.__getitem__)


def read_examples(reader: Reader, examples: Sequence[Example]) -> list[Result]:
    results = []
    for example in examples:
        reading = reader.read_picture(load_grey(example.path))
        results.append(Result(example, reading.position, reading.scores, reading.clarity))
    return results


def measures(results: Sequence[Result]) -> dict[str, object]:
    """A share is None where there is nothing to measure it on."""
    ends = {end: [result for result in results if result.example.label == end] for end in ENDS}
    recalls = [fmean(result.forced_choice == end for result in found) for end, found in ends.items() if found]
    wrong = [result for result in results if result.wrong]
    return {
        "pictures": len(results),
        "balanced_accuracy": _share(recalls),
        **{f"{end}_answered": _share([result.answered for result in found]) for end, found in ends.items()},
        "answers": sum(result.answered for result in results),
        "wrong": len(wrong),
        "false_open": sum(result.position == "open" for result in wrong),
        "wrong_groups": len({result.example.group for result in wrong}),
        "false_intermediate": sum(
            result.position == "intermediate" != result.example.label for result in results
        ),
    }


def report(results: Sequence[Result], by_group: bool) -> Iterator[dict[str, object]]:
    """One row of measures for each subset. Crops without a switch are kept apart from the poles."""
    poles = [result for result in results if result.example.label != NO_SWITCH]
    empty = [result for result in results if result.example.label == NO_SWITCH]
    keys: list[Callable[[Example], str | None]] = [lambda _: "all", lambda e: e.half, lambda e: e.light]
    for kind, members in (("poles", poles), (NO_SWITCH, empty)):
        for key in [*keys, lambda e: e.group] if by_group else keys:
            subsets = defaultdict(list)
            for result in members:
                if name := key(result.example):
                    subsets[name].append(result)
            yield from ({"set": kind, "subset": name, **measures(subsets[name])} for name in sorted(subsets))


def write_error_sheet(results: Sequence[Result], path: Path) -> None:
    """A PNG of the wrong answers, false "open" first, then of the poles that got no right answer."""
    missed = [r for r in results if r.wrong or r.example.label not in (r.position, NO_SWITCH)]
    missed.sort(key=lambda result: (not result.wrong, result.position != "open"))
    tiles = [_tile(result) for result in missed[:MAX_TILES]]
    blank = np.zeros((TILE[1] + CAPTION_HEIGHT, TILE[0]), np.uint8)
    tiles += [blank] * (-len(tiles) % SHEET_COLUMNS if tiles else SHEET_COLUMNS)
    sheet = np.block([tiles[start : start + SHEET_COLUMNS] for start in range(0, len(tiles), SHEET_COLUMNS)])
    path.write_bytes(cv2.imencode(".png", sheet)[1].tobytes())


def _tile(result: Result) -> Grey:
    example = result.example
    tile = np.pad(cut(load_grey(example.path), WHOLE, TILE), ((0, CAPTION_HEIGHT), (0, 0)))
    lines = (
        f"{'WRONG ' * result.wrong}{example.label}/{example.path.name} read {result.position}",
        "  ".join(f"{name[:5]} {score:.2f}" for name, score in result.scores.items()),
    )
    for row, line in enumerate(lines, 1):
        cv2.putText(tile, line, (3, TILE[1] + 15 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.42, 255)
    return tile


def _share(values: Sequence[float]) -> float | None:
    return round(fmean(values), 4) if values else None
