"""An inspection round's folder of pictures, and the report that is made of it."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from daemon.errors import InputError
from daemon.spreadsheet import write_csv
from daemon.thermal.inspection import COLUMNS, Inspection
from detectors.thermal.thermograms import SUFFIXES

ANNOTATED = ".annotated.jpg"


def pictures_in(paths: Sequence[Path]) -> Iterator[tuple[Path, Path]]:
    """Each picture, and its place in a report. Where several paths are given, it keeps them apart."""
    folders = [Path(os.path.abspath(path if path.is_dir() else path.parent)) for path in paths]  # noqa: PTH100
    top = os.path.commonpath(folders)
    for path in paths:
        files = sorted(filter(_is_picture, path.rglob("*"))) if path.is_dir() else [path]
        if not files:
            raise InputError(f"{path}: it holds no pictures; give a folder of JPEG, PNG or TIFF files")
        yield from ((file, Path(os.path.relpath(file, top))) for file in files)


def _is_picture(path: Path) -> bool:
    made_by_a_program = path.name.startswith(".") or path.name.endswith(ANNOTATED)
    return path.suffix.lower() in SUFFIXES and not made_by_a_program and path.is_file()


class Report:
    def __init__(self, folder: Path) -> None:
        self.table = folder / "findings.csv"
        self._folder = folder
        self._rows: list[Mapping[str, object]] = []
        with self._writing():
            folder.mkdir(parents=True, exist_ok=True)

    def add(self, name: Path, inspection: Inspection) -> None:
        self._add_rows(name, inspection.rows())
        with self._writing():
            path = self._folder / f"{name}{ANNOTATED}"
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(inspection.drawn())

    def add_unread(self, name: Path, why: str) -> None:
        self._add_rows(name, [{"item": "unread", "note": why}])

    def close(self) -> None:
        """With a byte order mark, without which Excel takes UTF-8 for another encoding."""
        with (
            self._writing(),
            self.table.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
        ):
            write_csv(file, COLUMNS, self._rows)

    def _add_rows(self, name: Path, rows: Iterable[Mapping[str, object]]) -> None:
        self._rows += [{"file": str(name), **row} for row in rows]

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise InputError(f"{self._folder}: {error.strerror}; give another folder with --out") from None
