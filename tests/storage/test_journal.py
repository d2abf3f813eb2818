import shutil
import sqlite3
from contextlib import closing, contextmanager

import pytest

from storage import reserve
from storage.backup import back_up, restore
from storage.errors import StorageError
from storage.presence import Presence
from tests.support.history import draft, journal, record
from tests.support.waiting import wait_for


@contextmanager
def locked(folder):
    with closing(sqlite3.connect(folder / "history.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def places(events):
    """Each event's epoch, counted in order of appearance, and its `seq`."""
    epochs = list(dict.fromkeys(event["epoch"] for event in events))
    return [(epochs.index(event["epoch"]), event["seq"]) for event in events]


def stored(folder):
    with closing(sqlite3.connect(folder / "history.db")) as database:
        return [row[0] for row in database.execute("SELECT id FROM events ORDER BY number")]


def test_the_sequence_the_state_and_the_cursor_run_on_after_a_restart(tmp_path):
    with journal(tmp_path) as first:
        record(first, draft(0), draft(1, "open"))
        first.acknowledge("test", 1)
    with journal(tmp_path) as second:
        assert (second.opened.states["021"].position, second.backlog("test")) == ("open", 1)
        assert places(record(second, draft(2))) == [(0, 1), (0, 2), (0, 3)]


def test_under_a_lock_an_event_is_released_and_later_stored_once(tmp_path):
    with journal(tmp_path) as opened:
        with locked(tmp_path):
            events = record(opened, draft(0), draft(1, "open"))
            assert (len(events), stored(tmp_path), opened.trouble) == (2, [], "database is locked")
        wait_for(lambda: opened.trouble is None)
        assert record(opened) == events
    assert stored(tmp_path) == [event["id"] for event in events]


def test_an_end_under_a_lock_loses_nothing(tmp_path):
    with journal(tmp_path) as first:
        record(first, draft(0))
    with locked(tmp_path):
        for second in (1, 2):
            with journal(tmp_path) as opened:
                before = record(opened, draft(second, "open"))
    with journal(tmp_path) as last:
        assert last.opened.states["021"].position == "open"
        after = record(last, draft(3))
    assert (after[:3], places(after)) == (before, [(0, 1), (0, 2), (0, 3), (0, 4)])
    assert stored(tmp_path) == [event["id"] for event in after]


def test_what_cannot_be_kept_anywhere_goes_out_under_an_epoch_that_is_never_used_again(tmp_path, monkeypatch):
    with journal(tmp_path) as first:
        record(first, draft(0))
    monkeypatch.setattr(reserve, "RESERVE_BYTES", 100)
    with locked(tmp_path), journal(tmp_path) as second:
        published = record(second, draft(1), draft(2))
    with journal(tmp_path) as third:
        published += record(third, draft(3))[1:]
    assert places(published) == [(0, 1), (1, 1), (1, 2), (0, 2)]


def test_a_damaged_file_is_set_aside_whole_and_a_new_epoch_starts(tmp_path):
    with journal(tmp_path) as first:
        before = record(first, draft(0))
    (tmp_path / "history.db").write_bytes(b"damage" * 1000)
    with journal(tmp_path) as second:
        assert places(before + record(second, draft(1))) == [(0, 1), (1, 1)]
    assert (tmp_path / second.set_aside).read_bytes() == b"damage" * 1000


def test_damage_that_shows_only_on_writing_is_set_aside_too(tmp_path):
    with journal(tmp_path) as first:
        record(first, draft(0))
    with closing(sqlite3.connect(tmp_path / "history.db")) as database:
        [page] = database.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = 'events_by_time'"
        ).fetchone()
    with (tmp_path / "history.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with journal(tmp_path) as second:
        second.record([event := draft(1)])
        wait_for(lambda: second.set_aside and second.trouble is None)
        assert [one["id"] for one in record(second)] == stored(tmp_path) == [event.id]


def test_a_history_from_a_later_release_is_left_alone(tmp_path):
    with journal(tmp_path):
        pass
    with closing(sqlite3.connect(tmp_path / "history.db")) as database, database:
        database.execute("UPDATE bladewatch_version SET version_num = '9999'")
    with pytest.raises(StorageError, match="a later release"), journal(tmp_path):
        pass


def test_a_limit_spares_what_an_output_is_owed_and_each_switch_s_last_word(tmp_path):
    with journal(tmp_path) as opened:
        opened.max_events = 5
        record(opened, draft(0, switch="022"), *(draft(second) for second in range(19)))
        assert len(record(opened, draft(20))) == 21
        opened.acknowledge("test", 21)
        assert [event["seq"] for event in record(opened, draft(21))] == [1, *range(16, 23)]


@pytest.mark.parametrize("how", ["restore", "copy of the backup", "copy of the live file"])
def test_no_way_of_putting_an_old_history_back_uses_a_number_again(tmp_path, how):
    data, backup = tmp_path / "data", tmp_path / "backup"
    (data / "views").mkdir(parents=True)
    (data / "views" / "bay1.view").write_text("then")
    with journal(data) as first:
        record(first, draft(0))
        back_up(data / "history.db", backup)
    shutil.copy(data / "history.db", tmp_path / "plain.db")
    with journal(data) as second:
        published = record(second, draft(1))
    if how == "restore":
        (data / "views" / "bay1.view").write_text("now")
        assert [path.name for path in restore(backup, data / "history.db")] == [
            "history.db.replaced-1",
            "views.replaced-1",
        ]
        assert (data / "views" / "bay1.view").read_text() == "then"
    elif how == "copy of the backup":
        data = backup
    else:
        shutil.copy(tmp_path / "plain.db", data / "history.db")
    with journal(data) as third:
        assert places(published + record(third, draft(2))) == [(0, 1), (0, 2), (0, 1), (1, 1)]


def test_a_restore_refuses_a_running_daemon_and_a_bad_backup(tmp_path):
    with journal(tmp_path) as opened:
        events = record(opened, draft(0))
    back_up(tmp_path / "history.db", tmp_path / "backup")
    with closing(Presence(tmp_path)), pytest.raises(StorageError, match="stop it first"):
        restore(tmp_path / "backup", tmp_path / "history.db")
    (tmp_path / "backup" / "history.db").write_text("not a database")
    with pytest.raises(StorageError, match="whole Bladewatch history"):
        restore(tmp_path / "backup", tmp_path / "history.db")
    assert stored(tmp_path) == [events[0]["id"]]
