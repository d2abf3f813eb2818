"""All that one picture from an inspection round shows: its equipment and hot spots, measured and graded."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, fields

from daemon.config.thermal import Thermal
from daemon.thermal.grading import Grade, Graded, grade_one, grade_phases, worst
from daemon.thermal.measuring import ambient_of, maxima_of
from detectors.runtime.boxes import Box, length
from detectors.runtime.detection import Detection
from detectors.thermal.annotation import Note, annotated
from detectors.thermal.hot_spots import hot_spots
from detectors.thermal.thermograms import Thermogram

LEAST_RISE_K = 1.0  # of a hot spot over its surroundings
LEAST_RISE_LEVELS = 4  # the same, in a picture with no temperatures
FACTORY_AIR_C = 20.0
ALIKE_SIZE = 2.0  # the longer sides of like pieces' boxes differ by less than this factor
DRAWN_SPOTS = 3
GRADED = tuple(field.name for field in fields(Graded))
COLUMNS = ("file", "item", "label", "score", "x0", "y0", "x1", "y1", *GRADED, "note")


@dataclass(frozen=True, slots=True)
class Item:
    """A piece of equipment, a configured region or a hot spot."""

    label: str
    box: Box
    score: float | None
    graded: Graded | None

    def facts(self) -> dict[str, object]:
        graded = asdict(self.graded) if self.graded else dict.fromkeys(GRADED)
        score = self.score and round(self.score, 3)
        return {"label": self.label, "score": score, "box": [round(edge, 1) for edge in self.box], **graded}

    def note(self) -> Note:
        one = self.graded
        text = f"{self.label} {one.max_c:.1f} °C {one.grade or ''}" if one else self.label
        return Note(self.box, text.strip(), bool(one and one.grade in (Grade.MONITOR, Grade.MAJOR)))


class Inspection:
    def __init__(
        self, picture: Thermogram, found: Sequence[Detection], thermal: Thermal, ambient_c: float | None
    ) -> None:
        self._picture, self._thermal = picture, thermal
        self.note = picture.lack
        self.ambient_c = None if picture.lack else ambient_c
        if self.ambient_c is None and not picture.lack:
            self.ambient_c = ambient_of(picture, thermal)
            if self.ambient_c == FACTORY_AIR_C == picture.air_c:
                self.note = "ambient is the 20 °C that cameras leave the factory with; give --ambient-c"
        self.equipment = [*self._regions(), *(self._piece(one, found) for one in found)]
        least = LEAST_RISE_LEVELS if picture.lack else LEAST_RISE_K
        self.hot_spots = [
            Item(f"hot spot {rank}", spot.box, spot.strength, self._alone(spot.box))
            for rank, spot in enumerate(hot_spots(picture.levels, picture.size, least), 1)
        ]

    def summary(self) -> dict[str, object]:
        picture = self._picture
        measured = not picture.lack
        return {
            "kind": picture.kind,
            "radiometric": measured,
            "size": picture.size,
            "max_c": round(float(picture.levels.max()), 2) if measured else None,
            "min_c": round(float(picture.levels.min()), 2) if measured else None,
            "ambient_c": self.ambient_c and round(self.ambient_c, 1),
            "grade": worst(*(item.graded.grade for item in self.equipment + self.hot_spots if item.graded)),
            "note": self.note,
        }

    def facts(self) -> dict[str, object]:
        lists = {"equipment": self.equipment, "hot_spots": self.hot_spots}
        return self.summary() | {name: [item.facts() for item in items] for name, items in lists.items()}

    def rows(self) -> Iterator[dict[str, object]]:
        yield {"item": "picture", **self.summary()}
        for kind, items in (("equipment", self.equipment), ("hot_spot", self.hot_spots)):
            for item in items:
                corners = dict(zip(("x0", "y0", "x1", "y1"), map(round, item.box), strict=True))
                yield {"item": kind, **item.facts(), **corners}

    def drawn(self) -> bytes:
        levels = self._picture.levels
        caption = self._picture.lack or f"{levels.min():.1f} to {levels.max():.1f} °C"
        if self.ambient_c is not None:
            caption += f", ambient {self.ambient_c:.1f} °C"
        notes = [item.note() for item in self.equipment + self.hot_spots[:DRAWN_SPOTS]]
        return annotated(self._picture, notes, caption)

    def _regions(self) -> Iterator[Item]:
        parts = {name: part.phases for name, part in self._thermal.parts.items()}
        for part, maxima_c in maxima_of(self._picture, parts).items():
            for phase, graded in grade_phases(maxima_c, self.ambient_c, self._thermal.grades).items():
                box = self._picture.box_of(parts[part][phase])
                yield Item(f"{part} {phase}", box, None, None if self._picture.lack else graded)

    def _piece(self, one: Detection, found: Sequence[Detection]) -> Item:
        if self._picture.lack:
            return Item(one.label, one.box, one.score, None)
        maxima_c = {
            str(number): float(self._picture.within(other.box).max())
            for number, other in enumerate(found)
            if other.label == one.label and 1 / ALIKE_SIZE < length(other.box) / length(one.box) < ALIKE_SIZE
        }
        graded = grade_phases(maxima_c, self.ambient_c, self._thermal.grades)
        return Item(one.label, one.box, one.score, graded[str(found.index(one))])

    def _alone(self, box: Box) -> Graded | None:
        if self._picture.lack:
            return None
        return grade_one(float(self._picture.within(box).max()), self.ambient_c, None, self._thermal.grades)
