"""Folders of labelled crops.

A picture's label is the name of the folder that it lies in. An index.csv at the top, with the columns
file, group and light, says which pictures are of the same view, and which were taken at night.
"""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from detectors.errors import DetectorError
from detectors.runtime.pictures import SUFFIXES

NO_SWITCH = "no-switch"
LABELS = ("open", "closed", "intermediate", NO_SWITCH)
CALIBRATION, HELD_OUT = HALVES = ("calibration", "held-out")


@dataclass(frozen=True, slots=True)
class Example:
    path: Path
    label: str
    group: str
    light: str | None
    half: str = CALIBRATION


def load_examples(folders: Iterable[Path]) -> list[Example]:
    return [example for folder in folders for example in _halved(_in_folder(folder))]


def _in_folder(folder: Path) -> list[Example]:
    index = _read_index(folder / "index.csv")
    examples = []
    for path in sorted(folder.rglob("*")):
        if path.suffix.lower() not in SUFFIXES:
            continue
        label = path.parent.resolve().name
        if label not in LABELS:
            raise DetectorError(f"{path}: no label; move it into a folder named one of {', '.join(LABELS)}")
        name = path.relative_to(folder).as_posix()
        row = index.get(name, {})
        examples.append(Example(path, label, row.get("group") or str(path), row.get("light") or None))
    if not examples:
        raise DetectorError(f"{folder}: no pictures; give a folder with subfolders named {', '.join(LABELS)}")
    return examples


def _read_index(path: Path) -> dict[str, dict[str, str]]:
    if not path.is_file():
        return {}
    try:
        with path.open(newline="", encoding="utf-8-sig") as file:
            return {row["file"]: row for row in csv.DictReader(file)}
    except (OSError, KeyError, UnicodeError, csv.Error) as error:
        raise DetectorError(
            f"{path}: give readable UTF-8 CSV with the columns file, group and light"
        ) from error


def _halved(examples: Sequence[Example]) -> list[Example]:
    """Groups go to the two halves in turn, by name, so that no view is in both."""
    halves = {group: HALVES[n % 2] for n, group in enumerate(sorted({example.group for example in examples}))}
    return [replace(example, half=halves[example.group]) for example in examples]
