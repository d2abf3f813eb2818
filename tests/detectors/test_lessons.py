"""Drawn scenes with stated readings, so that no test depends on the shipped weights."""

import subprocess
import sys

import cv2
import numpy as np
import pytest

from detectors.lessons import Example, Lessons
from detectors.runtime.reading import Reading
from detectors.runtime.thresholds import Thresholds

SIZE = (160, 64)
HINGE, LENGTH = (22, 40), 116
TRAVELS = {"closed": 0, "open": 1}
OTHER = {"closed": "open", "open": "closed"}
both_positions = pytest.mark.parametrize("position", list(TRAVELS))


def texture(seed):
    coarse = np.random.default_rng(seed).uniform(60, 150, (12, 30))
    return cv2.resize(coarse, SIZE, interpolation=cv2.INTER_CUBIC)


def filmed(scene, seed=0):
    return (scene + np.random.default_rng(seed).normal(0, 2, scene.shape)).clip(0, 255).astype(np.uint8)


def pole(travel, seed=0, backdrop=1):
    """Two heads, and a blade two pixels thick that lifts from one to the other."""
    scene = texture(backdrop).astype(np.uint8)
    for x in (10, 134):
        cv2.rectangle(scene, (x, 34), (x + 16, 63), 215, -1)
    angle = travel * np.pi / 2
    tip = np.rint(HINGE + LENGTH * np.array([np.cos(angle), -np.sin(angle)])).astype(int)
    cv2.line(scene, HINGE, tip.tolist(), 200, 2, cv2.LINE_AA)
    return filmed(scene, seed)


def reading(grid=(16, 40), **stated):
    """The classes that are not stated share the rest. The blade map marks the closed path."""
    rest = [name for name in ("open", "closed", "intermediate", "no_switch") if name not in stated]
    scores = stated | dict.fromkeys(rest, (1 - sum(stated.values())) / len(rest))
    blade = np.zeros(grid, np.float16)
    blade[grid[0] * HINGE[1] // SIZE[1]] = 1
    return Reading(Thresholds().verdict(scores), scores, 0.5, blade, np.zeros((8, 4, 10), np.float16))


UNSURE = reading()


def lesson(position, read=UNSURE, **scene):
    return [Example(position, pole(TRAVELS[position], seed, **scene), read) for seed in (1, 2, 3)]


def warped(crop, across=0, down=0, zoom=1):
    warp = np.array([[zoom, 0, across], [0, zoom, down]], float)
    return cv2.warpAffine(crop, warp, SIZE, borderMode=cv2.BORDER_REFLECT)


DISTURBANCES = {
    "noise": lambda crop: crop,
    "shift": lambda crop: warped(crop, 6.5, -3.5),
    "zoom": lambda crop: warped(crop, -3, -1, 1.04),
    "dusk": lambda crop: filmed(crop * 0.45),
    "haze": lambda crop: filmed(crop * 0.5 + 110),
    "uneven light": lambda crop: filmed(crop * np.linspace(0.5, 1.15, SIZE[0])),
}


def test_without_lessons_a_reading_is_unchanged():
    assert Lessons([]).adapt(pole(0), UNSURE) is UNSURE


@both_positions
@pytest.mark.parametrize("disturbance", DISTURBANCES)
def test_the_taught_position_is_recognised(position, disturbance):
    taught = Lessons(lesson(position)).adapt(DISTURBANCES[disturbance](pole(TRAVELS[position])), UNSURE)
    assert taught.position == position == Thresholds().verdict(taught.scores)
    assert sum(taught.scores.values()) == pytest.approx(1)


@both_positions
@pytest.mark.parametrize("disturbance", DISTURBANCES)
def test_a_blade_anywhere_else_keeps_the_readers_answer(position, disturbance):
    lessons = Lessons(lesson(position))
    for travel in (0.03, 0.1, 0.25, 0.5, 0.75, TRAVELS[OTHER[position]]):
        assert lessons.adapt(DISTURBANCES[disturbance](pole(travel)), UNSURE) is UNSURE


@both_positions
@pytest.mark.parametrize("hidden", [np.s_[:], np.s_[40:120], np.s_[120:]])
@pytest.mark.parametrize("cover", [texture(9), np.full(SIZE[::-1], 20)])
def test_a_covered_region_stays_unknown(position, hidden, cover):
    crop = pole(TRAVELS[position])
    crop[:, hidden] = filmed(cover)[:, hidden]
    assert Lessons(lesson(position)).adapt(crop, UNSURE).position == "unknown"


@both_positions
def test_a_cover_that_the_reader_takes_for_a_gap_is_not_open(position):
    lessons, sure, crop = Lessons(lesson(position)), reading(open=0.95), pole(TRAVELS[position])
    assert lessons.adapt(pole(1), sure).position == "open"
    crop[:, 36:] = filmed(texture(9))[:, 36:]
    assert lessons.adapt(crop, sure).position == "unknown"
    assert lessons.adapt(crop, reading(open=0.72)).scores["open"] < 0.5


@pytest.mark.parametrize("grid", [(16, 40), (4, 10), (64, 160)])
def test_both_positions_can_be_taught_with_any_blade_map(grid):
    unsure = reading(grid)
    lessons = Lessons(lesson("closed", unsure) + lesson("open", unsure))
    answers = [lessons.adapt(pole(travel), unsure).position for travel in (0, 0.4, 1)]
    assert answers == ["closed", "unknown", "open"]


def test_a_lesson_in_other_light_adds_to_the_first():
    by_day, crop = lesson("closed"), pole(0, backdrop=2)
    assert Lessons(by_day).adapt(crop, UNSURE).position == "unknown"
    assert Lessons(by_day + lesson("closed", backdrop=2)).adapt(crop, UNSURE).position == "closed"


def test_a_false_open_is_mended_and_not_believed_in_other_light():
    misread, far_surer = reading(open=0.91), reading(open=0.998)
    assert Lessons([]).objection(lesson("closed", misread), insist=True) is None
    lessons = Lessons(lesson("closed", misread))
    assert lessons.adapt(pole(0), misread).position == "closed"
    doubted = lessons.adapt(pole(0, backdrop=2), misread)
    assert doubted.position == "unknown" == Thresholds().verdict(doubted.scores)
    assert lessons.adapt(pole(1), far_surer) is far_surer


def test_a_lasting_false_intermediate_is_mended():
    misread = reading(intermediate=0.8)
    assert Lessons(lesson("open", misread)).adapt(pole(1), misread).position == "open"


def test_a_reader_that_sees_something_new_is_not_overruled():
    lessons = Lessons(lesson("open", reading(open=0.7)))
    for new in (reading(closed=0.9), reading(intermediate=0.9), reading(no_switch=0.9)):
        assert lessons.adapt(pole(1), new) is new


def test_a_lesson_never_turns_a_newly_answered_closed_into_open():
    assert Lessons(lesson("open")).adapt(pole(1), reading(closed=0.81, open=0.15)).position == "unknown"


def test_a_picture_like_both_positions_is_unknown():
    lessons = Lessons([*lesson("closed"), Example("open", pole(0), UNSURE)])
    assert lessons.adapt(pole(0), reading(open=0.95)).position == "unknown"


@pytest.mark.parametrize(
    ("position", "scores", "earthing", "refused"),
    [
        ("open", {"closed": 0.9}, False, True),
        ("open", {"closed": 0.4, "open": 0.3}, False, True),
        ("open", {"closed": 0.3, "open": 0.4}, False, False),
        ("closed", {"open": 0.8}, False, True),
        ("closed", {"open": 0.6}, False, False),
        ("closed", {"open": 0.6}, True, True),
    ],
)
def test_a_risky_lesson_needs_more_of_the_readers_support(position, scores, earthing, refused):
    objection = Lessons([], earthing).objection(lesson(position, reading(**scores)))
    assert (f"looks {OTHER[position]}" in objection) if refused else objection is None


@pytest.mark.parametrize(("position", "earthing"), [("open", False), ("closed", True)])
def test_insisting_never_forces_a_risky_position(position, earthing):
    slip = lesson(position, reading(**{OTHER[position]: 0.9}))
    assert f"looks {OTHER[position]}" in Lessons([], earthing).objection(slip, insist=True)


@pytest.mark.parametrize("shade", [3, 128, 254, np.linspace(20, 70, SIZE[0])])
def test_a_blank_region_is_refused(shade):
    blank = Example("closed", filmed(np.zeros(SIZE[::-1]) + shade), UNSURE)
    assert "covered, dark or blank" in Lessons([]).objection([*lesson("closed"), blank])


def test_a_region_without_a_switch_is_refused():
    assert "no switch" in Lessons([]).objection([Example("open", filmed(texture(9)), reading(no_switch=0.9))])


@both_positions
def test_the_other_position_is_taken_only_once_the_blade_has_moved(position):
    lessons, other = Lessons(lesson(position)), OTHER[position]
    unmoved = Example(other, warped(pole(TRAVELS[position]), 3), UNSURE)
    assert f"earlier lesson of {position}" in lessons.objection([unmoved])
    assert lessons.objection(lesson(other)) is None
    assert lessons.objection(lesson(position)) is None


def test_camera_workers_can_import_it_without_a_model_runtime():
    check = "import sys, detectors.lessons; print({'torch', 'onnxruntime'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


@pytest.mark.filterwarnings("error")
def test_a_black_picture_matches_nothing():
    black = np.zeros(SIZE[::-1], np.uint8)
    assert Lessons(lesson("open")).adapt(black, UNSURE) is UNSURE
    assert Lessons([Example("open", black, UNSURE)]).adapt(black, UNSURE) is UNSURE
