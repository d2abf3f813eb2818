import pytest
from hypothesis import given
from hypothesis import strategies as st

from daemon.config.thermal import Grades, Limits
from daemon.thermal.findings import Finding
from daemon.thermal.grading import grade_one, grade_phases

NETA = Grades()


@pytest.mark.parametrize(
    ("rise_k", "over_phases", "over_ambient"),
    [
        (-5, "normal", "normal"),
        (0.9, "normal", "normal"),
        (1, "possible", "possible"),
        (3, "possible", "possible"),
        (3.1, "probable", "possible"),
        (10, "probable", "possible"),
        (15, "probable", "probable"),
        (15.1, "major", "probable"),
        (20, "major", "probable"),
        (40, "major", "monitor"),
        (40.1, "major", "major"),
    ],
)
def test_netas_bands(rise_k, over_phases, over_ambient):
    assert grade_one(20 + rise_k, None, 20, NETA).grade == over_phases
    assert grade_one(20 + rise_k, 20, None, NETA).grade == over_ambient


def test_the_worse_rule_counts_and_with_no_rule_there_is_no_grade():
    assert grade_one(50, 20, 48, NETA).grade == "monitor"
    assert grade_one(50, 48, 20, NETA).grade == "major"
    assert grade_phases({"A": 90}, None, NETA)["A"].grade is None


def test_two_hot_phases_do_not_hide_each_other():
    phases = grade_phases({"A": 50, "B": 50, "C": 20}, None, NETA)
    assert [one.over_phases_k for one in phases.values()] == [15, 15, -30]


def changes(rises_k, every_s=10, **judging):
    """When phase B's alarm is raised and cleared."""
    finding, active, times = Finding(Limits()), judging.pop("active", False), []
    for number, rise_k in enumerate(rises_k):
        phases = grade_phases({"A": 20, "B": 20 + rise_k, "C": 20}, None, NETA)
        if finding.judge(number * every_s, phases, **judging) not in (None, active):
            active = not active
            times.append(number * every_s)
    return times


def test_a_finding_must_persist_both_in_time_and_in_frames():
    assert changes([0] + [22] * 7 + [0] * 7) == [70, 140]
    assert changes([22] * 6 + [0] + [22] * 6) == []
    assert changes([22, 22, 0], every_s=600) == []
    assert changes([22] * 3, every_s=600) == [1200]


def test_an_alarm_does_not_clear_for_want_of_the_ambient():
    assert changes([0] * 9, active=True) == [60]
    assert changes([0] * 9, active=True, lacks_ambient=True) == []


@given(st.lists(st.floats(7.2, 13), max_size=60))
def test_noise_around_the_limit_neither_clears_nor_repeats_an_alarm(noise):
    assert changes([11] * 7 + noise) == [60]
