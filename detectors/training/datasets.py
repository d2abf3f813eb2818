"""Finds a data set's pictures and boxes, and checks all of them before any is used."""

import logging
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image

from detectors.errors import DetectorError
from detectors.runtime.boxes import Size
from detectors.runtime.fitting import size_of
from detectors.runtime.pictures import SUFFIXES, load_grey
from detectors.training.folders import files_in, text_of
from detectors.training.formats import NAME_FILES, Entry, YoloReader, read_coco, read_voc
from detectors.training.labelled import LABELS
from detectors.training.samples import Dataset, Mark, Sample

log = logging.getLogger(__name__)

SLACK = 0.01  # of a side: tools let a box run a pixel or two over the edge
SPLIT = re.compile(r"(?:.*[_.-])?(train|val|test)(?:ing|id|idation)?(?:[_-]?set|\d*)")
ROLE_FOLDERS = {"images", "jpegimages", "labels", "annotations"}
# EXIF's quarter turns, and whether each then mirrors x and y once the axes are swapped.
QUARTER_TURNS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}


def holds_boxes(path: Path) -> bool:
    """As against crops, in folders named for their labels."""
    if path.name in LABELS or any((path / label).is_dir() for label in LABELS):
        return False
    return path.is_file() or any(_is_annotation(file) for file in files_in(path))


def load_dataset(*paths: Path, skip_bad: bool = False) -> Dataset:
    """Each path is a folder, a COCO file, or YOLO's data.yaml. A picture with no boxes is a background."""
    problems: list[str] = []
    samples = []
    for path in paths:
        if not path.exists():
            raise DetectorError(f"{path}: no such file or folder")
        folder = _Folder(path, problems)
        with ThreadPoolExecutor() as pool:
            checked = list(pool.map(folder.checked, folder.entries()))
        samples += [one for one in checked if isinstance(one, Sample)]
        problems += [one for one in checked if isinstance(one, str)]
    problems = list(dict.fromkeys(problems))
    if problems and not skip_bad:
        raise DetectorError("\n".join([*problems, f"Mend these {len(problems)}, or pass --skip-bad."]))
    for problem in problems:
        log.warning("skipped %s", problem)
    classes = sorted({mark.label for sample in samples for mark in sample.marks if not mark.ignored})
    if not classes:
        raise DetectorError(
            f"{', '.join(map(str, paths))}: no boxes; give pictures with COCO, VOC or YOLO labels"
        )
    return Dataset(tuple(classes), tuple(samples))


def _is_coco(path: Path) -> bool:
    return path.suffix.lower() == ".json" and '"images"' in text_of(path)


def _is_annotation(path: Path) -> bool:
    return path.suffix.lower() == ".xml" or path.name in NAME_FILES or _is_coco(path)


class _Folder:
    def __init__(self, path: Path, problems: list[str]) -> None:
        self._path, self._problems = path, problems
        self._alone = path.suffix.lower() == ".json"
        self._top = path if path.is_dir() else path.parent
        if self._top.resolve().name.lower() == "annotations":
            self._top /= ".."
        self._files = list(files_in(self._top))
        self._pictures: dict[str, list[Path]] = defaultdict(list)
        for file in self._files:
            if file.suffix.lower() in SUFFIXES:
                self._pictures[file.stem].append(file)

    def entries(self) -> Iterator[Entry]:
        cocos = [self._path] if self._alone else list(filter(_is_coco, self._files))
        for path in cocos:
            yield from read_coco(path, self._locate, self._problems)
        if not cocos:
            yield from self._one_file_each()

    def checked(self, entry: Entry) -> Sample | str:
        """The sample, or what is wrong with it."""
        try:
            size = size_of(load_grey(entry.picture))
            marks = tuple(_upright(entry, size))
        except DetectorError as error:
            return str(error)
        names = Path(os.path.relpath(entry.picture.parent, self._top)).parts
        stated = (entry.source.stem,) if entry.source.suffix == ".json" else ()
        return Sample(entry.picture, size, marks, None if self._alone else _split_in(*names, *stated))

    def _one_file_each(self) -> Iterator[Entry]:
        yolo = YoloReader(self._top)
        sources: dict[Path, Path] = {}
        # Where a picture has both, its VOC file counts.
        for suffix in (".txt", ".xml"):
            for file in (file for file in self._files if file.suffix.lower() == suffix):
                if file.stem in self._pictures:
                    sources[self._nearest(file, self._pictures[file.stem])] = file
                elif suffix == ".xml" or ("labels" in file.parts and file.name not in NAME_FILES):
                    self._problems.append(f"{file}: no picture of this name; add it, or remove this file")
        for picture in (picture for alike in self._pictures.values() for picture in alike):
            source = sources.get(picture)
            try:
                if source is None:
                    yield Entry(picture, picture)
                else:
                    yield (read_voc if source.suffix.lower() == ".xml" else yolo.read)(source, picture)
            except DetectorError as error:
                self._problems.append(str(error))

    def _locate(self, source: Path, name: Path) -> Path:
        stated = source.parent / name
        alike = [picture for picture in self._pictures.get(name.stem, ()) if picture.name == name.name]
        return (
            stated if stated in alike or not alike else self._nearest(stated, alike, _split_in(source.stem))
        )

    def _nearest(self, source: Path, pictures: Sequence[Path], split: str | None = None) -> Path:
        """Of pictures with one name, the one whose folders are most like its annotation's."""

        def folders(path: Path) -> set[str]:
            return {part.lower() for part in path.parent.parts} - ROLE_FOLDERS

        return min(
            pictures,
            key=lambda one: (len(folders(one) ^ folders(source)), _split_in(one.parent.name) != split),
        )


def _split_in(*names: str) -> str | None:
    return next((found[1] for name in reversed(names) if (found := SPLIT.fullmatch(name.lower()))), None)


def _upright(entry: Entry, size: Size) -> Iterable[Mark]:
    """Most tools box a photo as it is shown. One that ignored its EXIF turn gives itself away by the size."""
    turn = None
    if entry.size and all(entry.size) and entry.size != size:
        with Image.open(entry.picture) as stored:
            turn = QUARTER_TURNS.get(stored.getexif().get(ExifTags.Base.Orientation, 1))
        if turn is None or entry.size != size[::-1]:
            raise DetectorError(
                f"{entry.source}: boxed {entry.picture.name} at {entry.size[0]}x{entry.size[1]}, "
                f"but it is {size[0]}x{size[1]}; box it again"
            )
    for mark in entry.marks:
        corners = np.reshape(mark.box, (2, 2)) * (size if entry.fractions else 1)
        if turn:
            corners = np.where(turn, size - corners[::-1, ::-1], corners[:, ::-1])
        inside = corners.clip(0, size)
        where = f"{entry.source}: a box in {entry.picture.name}, {corners.ravel().round().tolist()},"
        if not (np.abs(corners - inside) <= np.maximum(np.multiply(size, SLACK), 2)).all():
            raise DetectorError(f"{where} lies outside its {size[0]}x{size[1]} pixels; draw it again")
        if not (inside[1] > inside[0]).all() or not mark.label:
            raise DetectorError(f"{where} has no area or no name; draw it again")
        yield mark._replace(box=tuple(inside.ravel().tolist()))
