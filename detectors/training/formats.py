"""Reads the three common formats of boxes: COCO, Pascal VOC and YOLO. Classes come out by name."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PureWindowsPath
from xml.etree import ElementTree

import yaml
from pydantic import BaseModel, ValidationError

from detectors.errors import DetectorError
from detectors.runtime.boxes import Size
from detectors.training.folders import text_of
from detectors.training.samples import Mark

NAME_FILES = ("classes.txt", "obj.names", "data.yaml", "dataset.yaml", "data.yml")


@dataclass(frozen=True, slots=True)
class Entry:
    """What an annotation says of one picture, before it is checked against the picture."""

    picture: Path
    source: Path
    marks: Sequence[Mark] = ()
    size: Size | None = None  # as the annotation has it
    fractions: bool = False  # the boxes are in fractions of the picture


class _Image(BaseModel):
    id: int | str
    file_name: str
    width: int = 0
    height: int = 0


class _Annotation(BaseModel):
    image_id: int | str
    category_id: int
    bbox: tuple[float, float, float, float]
    iscrowd: bool = False


class _Category(BaseModel, coerce_numbers_to_str=True):
    id: int
    name: str


class _Coco(BaseModel):
    images: list[_Image]
    annotations: list[_Annotation]
    categories: list[_Category]


def read_coco(path: Path, locate: Callable[[Path, Path], Path], problems: list[str]) -> Iterator[Entry]:
    try:
        coco = _Coco.model_validate_json(text_of(path))
    except ValidationError as error:
        first = error.errors()[0]
        raise DetectorError(f"{path}: not COCO: {'.'.join(map(str, first['loc']))} {first['msg']}") from error
    names = {category.id: category.name.strip() for category in coco.categories}
    marks: dict[int | str, list[Mark]] = {image.id: [] for image in coco.images}
    if len(marks) < len(coco.images):
        raise DetectorError(f"{path}: two images have the same id; give each its own")
    spoilt = set()
    for number, one in enumerate(coco.annotations):
        if one.image_id not in marks or one.category_id not in names:
            problems.append(f"{path}: annotations.{number} names an image or category that is not listed")
            spoilt.add(one.image_id)
            continue
        x, y, width, height = one.bbox
        marks[one.image_id].append(Mark(names[one.category_id], (x, y, x + width, y + height), one.iscrowd))
    for image in coco.images:
        if image.id not in spoilt:
            picture = locate(path, Path(PureWindowsPath(image.file_name).as_posix()))
            yield Entry(picture, path, marks[image.id], (image.width, image.height))


def read_voc(path: Path, picture: Path) -> Entry:
    def number(element: ElementTree.Element, key: str) -> float:
        return float(element.findtext(key) or "")

    try:
        root = ElementTree.fromstring(text_of(path))
        marks = [
            Mark(
                (one.findtext("name") or "").strip(),
                (
                    number(one, "bndbox/xmin"),
                    number(one, "bndbox/ymin"),
                    number(one, "bndbox/xmax"),
                    number(one, "bndbox/ymax"),
                ),
                (one.findtext("difficult") or "").strip() == "1",
            )
            for one in root.findall("object")
        ]
        width, height = (int(float(root.findtext(f"size/{key}") or 0)) for key in ("width", "height"))
    except (ElementTree.ParseError, ValueError, OverflowError) as error:
        raise DetectorError(f"{path}: not Pascal VOC ({error}); save it again from LabelImg") from error
    return Entry(picture, path, marks, (width, height))


class YoloReader:
    """A label's number means what the nearest list of names says, so each folder may have its own."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self._names = cache(self._find_names)

    def read(self, path: Path, picture: Path) -> Entry:
        marks = []
        for number, line in enumerate(text_of(path).splitlines(), 1):
            if not line.strip():
                continue
            names = self._names(path.parent)
            try:
                index, x, y, width, height = map(float, line.split())
                box = (x - width / 2, y - height / 2, x + width / 2, y + height / 2)
                marks.append(Mark(names[index], box))
            except ValueError as error:
                raise DetectorError(f"{path}:{number}: write a class, then x, y, width and height") from error
            except KeyError as error:
                raise DetectorError(
                    f"{path}:{number}: class {index:g} has no name; add it to the list"
                ) from error
        return Entry(picture, path, marks, fractions=True)

    def _find_names(self, folder: Path) -> dict[float, str]:
        places = [folder, *folder.parents][: len(folder.relative_to(self._top).parts) + 1]
        places += [place.resolve() for place in (self._top / "..", self._top / "../..")]  # one split of a set
        for path in (place / name for place in places for name in NAME_FILES):
            if path.is_file():
                return _names_in(path)
        raise DetectorError(f"{folder}: its classes have no names; list them in classes.txt, one a line")


def _names_in(path: Path) -> dict[float, str]:
    if path.suffix not in (".yaml", ".yml"):
        return {index: name.strip() for index, name in enumerate(text_of(path).rstrip().splitlines())}
    try:
        names = yaml.load(text_of(path), yaml.BaseLoader)["names"]  # as text: `off` and `021` are names
        if isinstance(names, list):
            names = dict(enumerate(names))
        return {int(index): name.strip() for index, name in names.items()}
    except (yaml.YAMLError, KeyError, TypeError, ValueError, AttributeError) as error:
        raise DetectorError(f"{path}: give `names` as a list of the classes") from error
