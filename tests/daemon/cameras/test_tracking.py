from dataclasses import replace

import numpy as np
import pytest

from daemon.cameras.corroboration import Corroboration, corroborated
from daemon.cameras.tracking import combine
from detectors.runtime.reading import Reading
from detectors.runtime.thresholds import Thresholds, support

LIMITS = Thresholds(open=0.76, closed=0.6)


def seen(score, clarity):
    scores = {"open": score, "closed": 0, "intermediate": 1 - score, "no_switch": 0}
    position = "open" if LIMITS.verdict(support(scores, clarity)) == "open" else "unknown"
    return Reading(position, scores, 1, np.zeros(0), np.zeros(0), clarity, score >= LIMITS.open)


BLADE, GAP, LEANS, DOUBT = seen(0.8, 0.6), seen(0.99, 0.1), seen(0.65, 0.6), seen(0.5, 0.6)
NEARLY = seen(0.72, 0.6)
SHUT = replace(seen(0, 0.6), position="closed")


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
    ("before", "opened"),
    [
        ([[SHUT] * 3] * 3, 3),
        ([[SHUT] * 3, [GAP, GAP, SHUT]], 3),  # one is a moment late
        ([[GAP, GAP, SHUT]] * 2, 0),  # left behind, and then hidden
        ([[SHUT, SHUT, NEARLY]] * 2, 0),  # hidden, and then left behind
        ([[GAP, GAP, SHUT]] * 2 + [[SHUT] * 3], 3),
    ],
)
def test_poles_that_have_parted_no_longer_speak_for_each_other(before, opened):
    corroboration = Corroboration(confirm_s=1)
    for at, poles in enumerate([*before, [GAP] * 3]):
        readings = corroboration.weigh(poles, at)
    assert [reading.position for reading in readings].count("open") == opened


@pytest.mark.parametrize(
    ("rival", "position"), [("intermediate", "open"), ("closed", "unknown"), ("no_switch", "unknown")]
)
def test_open_needs_more_where_the_rest_of_the_score_is_for_a_closed_or_hidden_pole(rival, position):
    scores = {"open": 0.8, "closed": 0, "intermediate": 0, "no_switch": 0, rival: 0.2}
    assert LIMITS.verdict(support(scores, 0.6)) == position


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
