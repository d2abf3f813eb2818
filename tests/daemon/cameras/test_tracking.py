import numpy as np
import pytest

from daemon.cameras.tracking import combine, corroborated
from detectors.runtime.reading import Reading
from detectors.runtime.thresholds import Thresholds, support

LIMITS = Thresholds(open=0.76, closed=0.6)


def seen(score, clarity):
    scores = {"open": score, "closed": 0, "intermediate": 0, "no_switch": 1 - score}
    position = LIMITS.verdict(support(scores, clarity))
    return Reading(position, scores, 1, np.zeros(0), np.zeros(0), clarity, score >= LIMITS.open)


BLADE, GAP, LEANS, DOUBT = seen(0.8, 0.6), seen(0.99, 0.1), seen(0.65, 0.6), seen(0.5, 0.6)
NEARLY = seen(0.72, 0.6)


@pytest.mark.parametrize(
    ("poles", "opened"),
    [
        ([BLADE], 1),
        ([GAP], 0),
        ([GAP, GAP], 0),
        ([GAP, GAP, GAP], 3),
        ([GAP, BLADE, NEARLY], 3),
        ([GAP, GAP, LEANS], 0),
        ([GAP, NEARLY, NEARLY], 0),
        ([GAP, GAP, DOUBT], 0),
        ([GAP, BLADE, DOUBT], 1),
    ],
)
def test_a_gap_with_no_blade_in_sight_is_open_only_if_three_poles_show_one(poles, opened):
    assert [reading.position for reading in corroborated(poles)].count("open") == opened


@pytest.mark.parametrize(
    ("region", "sweep", "position"),
    [
        (GAP, BLADE, "open"),
        (BLADE, LEANS, "open"),
        (GAP, GAP, None),
        (BLADE, DOUBT, None),
        (DOUBT, BLADE, None),
    ],
)
def test_with_a_sweep_one_view_must_be_sure_and_the_other_lean_the_same_way(region, sweep, position):
    assert combine([region, sweep])[0] == position
