import pytest

from daemon.switches.terms import Position
from tests.support.bench import Bench, closed

GOOD = ("good", None)
TRAVEL = ("questionable", "in_travel")

# From a closed switch: what the camera shows, the position events, and the quality at the end.
TABLE = {
    "a flicker": ([("OOO", 0.6), ("CCC", 5)], [], GOOD),
    "a bird on one blade": ([("CiC", 0.6), ("CCC", 5)], [], GOOD),
    "an instant change": ([("OOO", 2)], ["open"], GOOD),
    "an ordinary operation": ([("iii", 6), ("OOO", 2)], ["open"], GOOD),
    "a pause shorter than a stall": ([("iii", 1), ("III", 4), ("iii", 1), ("OOO", 2)], ["open"], GOOD),
    "a blade that turns back": ([("iii", 3), ("CCC", 2)], [], GOOD),
    "a blade still moving": ([("iii", 2), ("ooo", 10)], [], TRAVEL),
    "poles that arrive in turn": ([("OiC", 3), ("OOi", 3), ("OOO", 2)], ["open"], GOOD),
    "a stall": ([("iii", 1), ("III", 5.4)], ["intermediate"], GOOD),
    "one pole stalls": ([("iii", 1), ("OIO", 5.4)], ["intermediate"], GOOD),
    "a stall that ends": ([("III", 6), ("iii", 2), ("OOO", 2)], ["intermediate", "open"], GOOD),
    "endless travel, too early": ([("iii", 29.8)], [], TRAVEL),
    "endless travel": ([("iii", 30.6)], ["intermediate"], TRAVEL),
    "two of three, too early": ([("OOC", 9.8)], [], TRAVEL),
    "two of three": ([("OOC", 10.4)], ["bad"], GOOD),
    "a discrepancy mended": ([("OOC", 11), ("OOi", 2), ("OOO", 2)], ["bad", "open"], GOOD),
    "two open, one unreadable": ([("OO?", 6)], ["intermediate"], ("questionable", "unreadable")),
    "that pole seen again": ([("OO?", 6), ("OOO", 2)], ["intermediate", "open"], GOOD),
    "one hidden before the last rests": ([("Oii", 2), ("?OO", 3)], [], TRAVEL),
    "briefly unreadable": ([("???", 4.6)], [], GOOD),
    "unreadable": ([("C?C", 5.2)], [], ("questionable", "unreadable")),
    "covered for long": ([("###", 30.2)], [], ("invalid", "view_obscured")),
    "no frames": ([("---", 5.2)], [], ("questionable", "camera_lost")),
    "one frame after a blind spell": ([("---", 31), ("CCC", 0.4)], [], ("invalid", "camera_lost")),
    "sight regained": ([("---", 31), ("CCC", 1.2)], [], GOOD),
    "a still scene": ([("===", 29)], [], GOOD),
    "a frozen stream": ([("===", 30.2)], [], ("invalid", "frozen")),
    "a repeat is no vote": ([("OOO", 0.2), ("===", 10)], [], GOOD),
    "a doubtful open": ([("OOO", 0.8), ("???", 0.2)] * 5, [], TRAVEL),
    "a jolt of the camera": ([(">>>", 0.6), ("CCC", 1)], [], GOOD),
    "a moved camera": ([(">>>", 1.2)], [], ("invalid", "view_moved")),
    "the camera turned back": ([(">>>", 2), ("CCC", 1.2)], [], GOOD),
    "chatter": (
        [("OOO", 2), ("CCC", 2)] * 3,
        ["open", "closed"] * 3,
        ("questionable", "chatter"),
    ),
    "chatter that ends": ([("OOO", 2), ("CCC", 2)] * 3 + [("CCC", 60)], ["open", "closed"] * 3, GOOD),
}


@pytest.mark.parametrize(("script", "positions", "quality"), TABLE.values(), ids=TABLE)
def test_table(script, positions, quality):
    bench = closed()
    for poles, seconds in script:
        bench.show(poles, seconds)
    assert bench.positions == positions
    assert bench.state == ((positions or ["closed"])[-1], *quality)


def test_the_first_reading_has_no_previous_and_needs_a_second():
    bench = Bench().show("CCC", 1)
    assert bench.state == (None, "invalid", "starting")
    [(change, confirmed_at)] = bench.show("CCC", 1).changes
    assert (change.previous, change.at, confirmed_at, change.while_unobserved) == (None, 0, 1, False)


def test_sparse_frames_confirm_only_at_the_third():
    bench = Bench().show("CCC", 4, step_s=2)
    assert bench.positions == []
    assert bench.show("CCC", 2, step_s=2).positions == ["closed"]


def test_a_flicker_does_not_touch_the_quality():
    assert closed().show("OOO", 0.6).show("CCC", 5).qualities == ["good"]


def test_an_event_has_the_times_of_travel_and_of_rest():
    bench = closed().show("ccc", 0.4).show("iii", 2.6).show("ooo", 1).show("OOO", 2)
    [(change, confirmed_at)] = bench.changes
    assert (change.started_at, change.at, confirmed_at) == (10, 13.8, 14.8)
    assert (change.previous, change.while_unobserved) == ("closed", False)
    assert change.poles == dict.fromkeys("ABC", "open")
    assert bench.qualities == ["good", "questionable", "good"]


@pytest.mark.parametrize(("blind", "seconds"), [("---", 40), ("###", 2), ("???", 8)])
def test_a_change_in_a_blind_spell_says_so(blind, seconds):
    [(change, _)] = closed().show(blind, seconds).show("OOO", 2).changes
    assert (change.while_unobserved, change.last_seen_at, change.started_at) == (True, 9.8, None)


def test_doubtful_frames_in_mid_travel_are_no_blind_spell():
    [(change, _)] = closed().show("???", 0.6).show("iii", 2).show("???", 0.6).show("OOO", 2).changes
    assert not change.while_unobserved


def test_a_restart_makes_no_event_unless_the_position_differs():
    assert Bench(position=Position.CLOSED, seen_at=-60).show("CCC", 3).state == ("closed", *GOOD)
    assert Bench(position=Position.CLOSED, seen_at=-60).show("CCC", 3).changes == []
    [(change, _)] = Bench(position=Position.CLOSED, seen_at=-60).show("OOO", 3).changes
    assert (change.previous, change.while_unobserved, change.last_seen_at) == ("closed", True, -60)


def test_a_stored_position_is_not_trusted_while_the_poles_disagree():
    assert Bench(position=Position.OPEN).show("OOC", 5).state == ("open", "invalid", "starting")


def test_poles_that_come_back_into_sight_in_turn_give_one_event():
    assert closed().show("---", 60).show("OO-", 2).show("OOO", 2).positions == ["open"]


def test_valid_until_follows_the_pole_seen_longest_ago():
    assert closed().show("C?C", 3).switch.valid_until(13) == pytest.approx(9.8 + 30)
