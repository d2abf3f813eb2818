"""Folders of labelled crops.

A picture's label is the name of the folder that it lies in. An index.csv at the top, with the columns
file, group and light, says which pictures are of the same view, and which were taken at night.
"""

import csv
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath

from detectors.errors import DetectorError
from detectors.training.folders import pictures_in, text_of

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
    pictures = {path.relative_to(folder).as_posix(): path for path in pictures_in(folder)}
    if not pictures:
        raise DetectorError(f"{folder}: no pictures; give a folder with subfolders named {', '.join(LABELS)}")
    index = _read_index(folder / "index.csv")
    # A misspelt name would part a picture from its group, and so put one view in both halves.
    if (strays := index.keys() - pictures.keys()) and (unlisted := pictures.keys() - index.keys()):
        raise DetectorError(
            f'{folder / "index.csv"}: it lists "{min(strays)}", which is not there, '
            f"""but not "{min(unlisted)}"; give each picture's path from that folder"""
        )
    examples = []
    for name, path in pictures.items():
        label = path.parent.resolve().name
        if label not in LABELS:
            raise DetectorError(f"{path}: no label; move it into a folder named one of {', '.join(LABELS)}")
        row = index.get(name, {})
        examples.append(
            Example(path, label, row.get("group") or str(path), row.get("light", "").lower() or None)
        )
    return examples


def _read_index(path: Path) -> dict[str, dict[str, str]]:
    if not path.is_file():
        return {}
    try:
        heading, *lines = [line for line in text_of(path).splitlines() if line.strip()] or ["file"]
        table = csv.reader(
            [heading.lower(), *lines], delimiter=max(",;\t", key=heading.count), skipinitialspace=True
        )
        names, *rows = ([cell.strip() for cell in row] for row in table)
    except csv.Error as error:
        raise DetectorError(f"{path}: {error}; save it as CSV") from error
    if "file" not in names:
        raise DetectorError(
            f'{path}: it begins "{heading:.60}"; begin with the columns file, group and light'
        )
    records = (dict(zip(names, row, strict=False)) for row in rows)
    return {PureWindowsPath(one["file"]).as_posix(): one for one in records if one.get("file")}


def _halved(examples: Sequence[Example]) -> list[Example]:
    """Groups go to the two halves in turn, by name, so that no view is in both."""
    halves = {group: HALVES[n % 2] for n, group in enumerate(sorted({example.group for example in examples}))}
    return [replace(example, half=halves[example.group]) for example in examples]
