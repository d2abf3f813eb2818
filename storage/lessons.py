"""What engineers have taught: one file for each lesson, with the pictures of each pole."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from storage.archives import DAMAGE, read_archive, write_archive
from storage.errors import StorageError
from storage.files import file_name

FORMAT = 1


@dataclass(frozen=True, slots=True)
class TaughtPole:
    view: str  # the reference's id
    regions: list[list[float]]
    pictures: list[list[str]]  # for each region, the names of its PNG files


@dataclass(frozen=True, slots=True)
class Lesson:
    """Pictures are kept at the camera's own resolution, so that any later model can learn from them."""

    number: int
    switch: str
    position: Literal["open", "closed"]
    time: str
    by: str
    insisted: bool  # although the reader saw the opposite
    model_sha256: str
    poles: dict[str, TaughtPole]
    files: dict[str, bytes]


class LessonBook:
    """One switch's lessons. Each is a zip file of `lesson.json` and the pictures."""

    def __init__(self, data_dir: Path, switch: str) -> None:
        self.folder = data_dir / "lessons" / file_name(switch)

    def numbers(self) -> list[int]:
        return self._numbers("zip")

    def next_number(self) -> int:
        return max(self._numbers("*"), default=0) + 1

    def read(self, number: int) -> Lesson:
        try:
            record, files = read_archive(self._path(number), "lesson.json")
            if record.pop("format") != FORMAT:
                raise ValueError("it is from a later release")
            poles = {name: TaughtPole(**pole) for name, pole in record.pop("poles").items()}
            return Lesson(**record, poles=poles, files=files)
        except DAMAGE as error:
            raise StorageError(f"{self._path(number)}: {error}; undo it with --undo {number}") from None

    def add(self, lesson: Lesson) -> None:
        record: dict[str, Any] = asdict(lesson) | {"format": FORMAT}
        files = record.pop("files")
        write_archive(self._path(lesson.number), "lesson.json", record, files)

    def undo(self, number: int) -> None:
        """The file stays, under another ending, as a record."""
        self._path(number).rename(self._path(number).with_suffix(".undone"))

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:06}.zip"

    def _numbers(self, ending: str) -> list[int]:
        return sorted(int(file.name[:6]) for file in self.folder.glob(f"{'[0-9]' * 6}.{ending}"))
