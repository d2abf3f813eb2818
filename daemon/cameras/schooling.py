"""Makes a pole's stored lessons ready for the present model, region and view."""

import logging
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import Protocol

import numpy as np

from daemon.config.plan import PolePlan
from daemon.switches.terms import Position
from detectors.lessons import Example, Lessons
from detectors.runtime.boxes import Size
from detectors.runtime.crops import WHOLE, Grey, cut
from detectors.runtime.pictures import decode_grey
from detectors.runtime.reading import Reading
from storage.errors import StorageError
from storage.lessons import Lesson, LessonBook

log = logging.getLogger(__name__)


class Reads(Protocol):
    """The reader, in this process or in the shared detector."""

    name: str
    sha256: str
    size: Size

    def read(self, crops: Grey, earthing: Sequence[bool]) -> list[Reading]: ...


class Schooling:
    """What one pole has been taught."""

    def __init__(self, plan: PolePlan) -> None:
        self.verified: frozenset[Position] = frozenset()
        self.objections: dict[int, str] = {}  # to the lessons that are left unused, by number
        self._plan = plan
        self._examples: list[list[Example]] = [[] for _ in plan.regions]
        self._lessons = [Lessons((), plan.earthing) for _ in plan.regions]

    def adapt(self, crops: Sequence[Grey], readings: Iterable[Reading]) -> list[Reading]:
        return [
            one.adapt(crop, reading)
            for one, crop, reading in zip(self._lessons, crops, readings, strict=True)
        ]

    def learn(self, lesson: Lesson, reader: Reads, view: str | None) -> None:
        """Checks the lesson against the model and the lessons before it, and takes it if it is sound."""
        if (taught := lesson.poles.get(self._plan.id.pole)) is None:
            return
        new = [self._read(lesson, names, reader) for names in taught.pictures[: len(self._lessons)]]
        objections = map(Lessons.objection, self._lessons, new, repeat(lesson.insisted))
        if objection := next(filter(None, objections), None):
            self.objections[lesson.number] = objection
            return
        for index, examples in enumerate(new):
            self._examples[index] += examples
            self._lessons[index] = Lessons(self._examples[index], self._plan.earthing)
        regions = tuple(map(tuple, taught.regions))
        if (regions, taught.view, lesson.model_sha256) == (self._plan.regions, view, reader.sha256):
            self.verified |= {Position(lesson.position)}

    def _read(self, lesson: Lesson, names: Sequence[str], reader: Reads) -> list[Example]:
        crops = [cut(decode_grey(lesson.files[name]), WHOLE, reader.size) for name in names]
        readings = reader.read(np.stack(crops), [self._plan.earthing] * len(crops))
        return [
            Example(lesson.position, crop, reading) for crop, reading in zip(crops, readings, strict=True)
        ]


def sound_lessons(book: LessonBook) -> list[Lesson]:
    """A damaged lesson is left out, and stops nothing."""
    lessons = []
    for number in book.numbers():
        try:
            lessons.append(book.read(number))
        except StorageError as error:
            log.error("%s", error)
    return lessons
