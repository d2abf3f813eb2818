from pathlib import Path

import pytest

from detectors.runtime.detection import Detection
from detectors.training.box_metrics import compare
from detectors.training.samples import Mark, Sample


def box(place, height=20):
    return (place * 100, 0, place * 100 + 80, height)


def test_figures_agree_with_a_case_worked_by_hand():
    marks = (
        Mark("a-open", box(0)),
        Mark("a-open", box(1)),
        Mark("a-closed", box(2)),
        Mark("a-open", box(3), ignored=True),
    )
    found = [
        Detection("a-open", 0.95, box(3)),  # neither right nor wrong
        Detection("a-open", 0.9, box(2)),  # a false "open"
        Detection("a-open", 0.8, box(0)),
        Detection("a-closed", 0.2, box(2, 14.4)),  # under the threshold, at an IoU of 0.72
    ]
    measures = compare(
        [Sample(Path("a.jpg"), (400, 50), marks, None)],
        [found],
        ["a-open", "b"],
        lambda one: one.score > 0.5,
        1,
    )
    overall, closed, opened = measures.rows()
    assert (opened["precision"], opened["recall"], opened["false_open"]) == (0.5, 0.5, 1)
    assert opened["map50"] == pytest.approx(0.5 * 51 / 101, abs=1e-4)
    assert (closed["recall"], closed["map50"], closed["map50_95"]) == (0, 1, 0.5)
    assert overall["map50"] == pytest.approx((opened["map50"] + 1) / 2, abs=1e-4)
    assert measures.confusion.tolist() == [[0, 1, 0, 0], [0, 1, 0, 1], [0, 0, 0, 0], [0, 0, 0, 0]]


def test_a_model_that_finds_nothing_scores_zero():
    sample = Sample(Path("a.jpg"), (400, 50), (Mark("a", box(0)),), None)
    overall = compare([sample], [[]], ["a"], lambda one: one.score > 0.5, 1).rows()[0]
    assert (overall["map50"], overall["f1"]) == (0, 0)
