"""Crops that the reader could not judge. They wait for a person's label, and are then kept as a data set."""

import csv
import time
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from io import StringIO
from pathlib import Path
from typing import IO

from storage.archives import DAMAGE, read_archive, write_archive
from storage.errors import StorageError
from storage.files import file_name

WAITING_PER_SWITCH = 5
ID_PATTERN = r"^[0-9]{20}-[A-Za-z0-9_-]{13,53}$"


@dataclass(frozen=True, slots=True)
class DoubtedPole:
    regions: list[list[float]]
    pictures: list[str]  # one for each region
    position: str | None  # as it was read; None for a doubtful pole
    scores: dict[str, float]


@dataclass(frozen=True, slots=True)
class Doubt:
    """A switch's poles in one frame, at least one of them unread."""

    switch: str
    camera: str
    time: str
    poles: dict[str, DoubtedPole]


class ReviewQueue:
    """Each doubt is a zip file of `doubt.json` and its pictures, in `waiting` or in its label's folder."""

    def __init__(self, data_dir: Path) -> None:
        self._folder = data_dir / "review"
        self._waiting = self._folder / "waiting"

    def add(self, doubt: Doubt, files: Mapping[str, bytes]) -> None:
        """The switch's oldest waiting doubts make room."""
        ending = f"-{file_name(doubt.switch)}.zip"
        for old in sorted(self._waiting.glob(f"*{ending}"))[: 1 - WAITING_PER_SWITCH]:
            old.unlink(missing_ok=True)
        write_archive(self._waiting / f"{time.time_ns():020}{ending}", "doubt.json", asdict(doubt), files)

    def waiting(self) -> list[str]:
        """Their ids, the newest first."""
        return sorted((file.stem for file in self._waiting.glob("*.zip")), reverse=True)

    def labelled(self) -> list[Path]:
        return sorted(self._folder.glob("labelled/*/*.zip"))

    def read(self, doubt_id: str) -> tuple[Doubt, dict[str, bytes]]:
        return _read(self._waiting / f"{doubt_id}.zip")

    def label(self, doubt_id: str, label: str) -> None:
        folder = self._folder / "labelled" / label
        folder.mkdir(parents=True, exist_ok=True)
        (self._waiting / f"{doubt_id}.zip").rename(folder / f"{doubt_id}.zip")

    def discard(self, doubt_id: str) -> None:
        (self._waiting / f"{doubt_id}.zip").unlink()

    def export(self, target: IO[bytes]) -> None:
        """The doubtful poles' crops as a zip file, laid out as `train` and `evaluate` take them."""
        index = StringIO()
        rows = csv.writer(index)
        rows.writerow(("file", "group", "light"))
        with zipfile.ZipFile(target, "w") as archive:
            for path in self.labelled():
                doubt, files = _read(path)
                for pole in (pole for pole in doubt.poles.values() if pole.position is None):
                    name = f"{path.parent.name}/{path.stem}-{pole.pictures[0]}"
                    archive.writestr(name, files[pole.pictures[0]])
                    rows.writerow((name, file_name(doubt.camera), ""))
            archive.writestr("index.csv", index.getvalue())


def _read(path: Path) -> tuple[Doubt, dict[str, bytes]]:
    try:
        record, files = read_archive(path, "doubt.json")
        poles = {name: DoubtedPole(**pole) for name, pole in record.pop("poles").items()}
        return Doubt(**record, poles=poles), files
    except DAMAGE as error:
        raise StorageError(f"{path}: {error}; delete the file") from None
