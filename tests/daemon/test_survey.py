import pytest

from daemon.cameras.spotting import reading_at
from daemon.survey import propose
from detectors.runtime.detection import Detection

SIZE = (1000, 500)


def pole(x, y, position="closed", length=100, score=0.9):
    return Detection(f"centre-break-{position}", score, (x, y, x + length, y + length / 4))


def corners(proposals):
    return [[(round(x0 * 1000), round(y0 * 500)) for x0, y0, _, _ in one.poles.values()] for one in proposals]


@pytest.mark.parametrize(
    ("poles", "switches"),
    [
        ([], []),
        ([pole(300, 50), pole(0, 50), pole(150, 50)], [[(0, 50), (150, 50), (300, 50)]]),
        ([pole(20, 150), pole(10, 100), pole(30, 50)], [[(30, 50), (10, 100), (20, 150)]]),
        (
            [pole(x, y) for x in (0, 130) for y in (50, 100, 150)],
            [[(0, 50), (0, 100), (0, 150)], [(130, 50), (130, 100), (130, 150)]],
        ),
        ([pole(0, 50), pole(150, 50, "open")], [[(0, 50)], [(150, 50)]]),
        ([pole(0, 50), pole(150, 50, length=200)], [[(0, 50)], [(150, 50)]]),
        ([pole(0, 50), pole(150, 50), pole(800, 50)], [[(0, 50), (150, 50)], [(800, 50)]]),
    ],
)
def test_like_poles_in_a_row_are_one_switch(poles, switches):
    assert corners(propose([poles], SIZE)) == switches


def test_only_what_most_pictures_show_is_proposed_and_at_its_median():
    found = [[pole(100, 50), pole(600, 300)], [pole(104, 50)], [pole(120, 50)]]
    assert corners(propose(found, SIZE)) == [[(104, 50)]]


def test_a_known_region_is_not_proposed_again():
    assert corners(propose([[pole(0, 50), pole(150, 50)]], SIZE, [(0, 0, 0.12, 0.3)])) == [[(150, 50)]]


@pytest.mark.parametrize(
    ("found", "position"),
    [
        ([], "unknown"),
        ([pole(105, 50, "open")], "open"),
        ([pole(180, 50, "open")], "unknown"),
        ([pole(100, 50, "open"), pole(110, 52, "closed", score=0.5)], "unknown"),
        ([Detection("insulator", 0.9, (100, 50, 200, 75))], "unknown"),
    ],
)
def test_a_region_is_read_only_from_boxes_that_lie_on_it_and_agree(found, position):
    assert reading_at((0.1, 0.1, 0.2, 0.15), found, SIZE).position == position
