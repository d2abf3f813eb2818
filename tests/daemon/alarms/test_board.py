from datetime import UTC, datetime, timedelta

import pytest

from daemon.alarms.board import Board
from daemon.alarms.kinds import Alarm
from daemon.clock import ClockCheck, Moment
from daemon.errors import InputError
from storage.writing import alarm_after

NOON = datetime(2027, 1, 2, 12, tzinfo=UTC)
LOST = (Alarm.CAMERA_LOST, "bay1")


def at(seconds, clock_step_s=0):
    return Moment(seconds, NOON + timedelta(seconds=seconds + clock_step_s))


def actions(drafts):
    return [draft.details["action"] for draft in drafts]


def test_an_alarm_is_raised_once_and_cleared_once():
    board = Board([], at(0))
    drafts = [
        d
        for condition in (False, "gone", True, None, False, None, False)
        for d in board.set(LOST, condition, at(1))
    ]
    assert actions(drafts) == ["raised", "cleared"]
    assert (drafts[0].details["detail"], drafts[0].details["priority"]) == ("gone", "medium")


def test_a_cleared_alarm_stays_listed_until_someone_has_seen_it():
    board = Board([], at(0))
    board.set(LOST, True, at(1))
    board.set(LOST, False, at(2))
    assert [one.active for one in board.listed()] == [False]
    [draft] = board.acknowledge(LOST, at(3), by="control room")
    assert (draft.details["by"], board.listed()) == ("control room", [])
    with pytest.raises(InputError, match="no camera_lost alarm stands"):
        board.acknowledge(LOST, at(4), by="control room")


def test_a_shelving_outlasts_a_restart_a_new_raising_and_a_step_of_the_clock():
    board = Board([], at(0))
    board.set(LOST, True, at(0))
    [shelved] = board.shelve(LOST, at(100).wall, at(1), by="control room", why="mast works")
    board = Board([alarm_after(shelved.numbered("yard", "epoch", 1))], at(10))
    board.set(LOST, False, at(20))
    [raised] = board.set(LOST, True, at(30))
    assert raised.details["shelved_until"] == at(100).wall
    assert board.expire(at(99, clock_step_s=3600)) == []
    assert actions(board.expire(at(100, clock_step_s=-3600))) == ["unshelved"]


@pytest.mark.parametrize("seconds", [-1, 31 * 86400])
def test_a_shelving_ends_within_a_month(seconds):
    board = Board([], at(0))
    board.set(LOST, True, at(0))
    with pytest.raises(InputError, match="within the next 30 days"):
        board.shelve(LOST, at(seconds).wall, at(0), by="control room")


def test_the_clock_is_doubted_after_a_step_in_1970_and_when_never_synchronised():
    check = ClockCheck(at(0))
    assert check.trouble(at(1), synchronised=True) is False
    assert check.trouble(at(2, -3600), synchronised=True) == "the clock stepped by -3600 s"
    assert check.trouble(at(63, -3600), synchronised=True) is False
    assert check.trouble(at(64, -3600), synchronised=False) is None
    assert check.trouble(at(301, -3600), synchronised=False) == "the clock is not synchronised"
    assert "1970" in check.trouble(Moment(302, datetime.fromtimestamp(9, UTC)), synchronised=False)
