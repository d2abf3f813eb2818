"""How serious a temperature is, against the air and against the same part in the other phases."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from statistics import fmean

from daemon.config.thermal import Grades


class Grade(StrEnum):
    """From the best to the worst."""

    NORMAL = auto()
    POSSIBLE = auto()
    PROBABLE = auto()
    MONITOR = auto()
    MAJOR = auto()


OVER_AMBIENT = tuple(Grade)
OVER_PHASES = tuple(grade for grade in Grade if grade is not Grade.MONITOR)


@dataclass(frozen=True, slots=True)
class Graded:
    """A rise is None where there is nothing to compare with. With neither, so is the grade."""

    max_c: float
    ambient_c: float | None
    over_ambient_k: float | None
    over_phases_k: float | None
    grade: Grade | None


def grade_phases(maxima_c: Mapping[str, float], ambient_c: float | None, grades: Grades) -> dict[str, Graded]:
    """Each phase against the mean of the two hottest others.

    Against the hottest alone, two bad phases would hide each other. Against the coolest, one that is
    wet or hidden would accuse both others.
    """
    graded = {}
    for phase, max_c in maxima_c.items():
        others = sorted(value for name, value in maxima_c.items() if name != phase)[-2:]
        graded[phase] = grade_one(max_c, ambient_c, fmean(others) if others else None, grades)
    return graded


def grade_one(max_c: float, ambient_c: float | None, others_c: float | None, grades: Grades) -> Graded:
    over_ambient_k, over_phases_k = (
        None if base is None else round(max_c - base, 1) + 0.0 for base in (ambient_c, others_c)
    )
    grade = worst(
        _band(over_ambient_k, grades.over_ambient_k, OVER_AMBIENT),
        _band(over_phases_k, grades.over_phases_k, OVER_PHASES),
    )
    ambient_c = None if ambient_c is None else round(ambient_c, 1)
    return Graded(round(max_c, 2), ambient_c, over_ambient_k, over_phases_k, grade)


def worst(*grades: Grade | None) -> Grade | None:
    return max(filter(None, grades), key=OVER_AMBIENT.index, default=None)


def _band(rise_k: float | None, edges: Sequence[float], grades: Sequence[Grade]) -> Grade | None:
    if rise_k is None:
        return None
    return grades[(rise_k >= edges[0]) + sum(rise_k > edge for edge in edges[1:])]
