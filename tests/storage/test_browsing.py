from datetime import timedelta

from storage import browsing, trends, writing
from storage.browsing import Search
from storage.changes import changes_before, record_command
from storage.records import Draft
from storage.review import WAITING_PER_SWITCH, Doubt, ReviewQueue
from storage.schema import temperatures
from tests.support import databases
from tests.support.history import draft, noon

connection = databases.connection


def test_searches_keep_the_order_of_storing_when_stamps_run_backwards(connection):
    drafts = [
        draft(10),
        draft(20, switch="022"),
        draft(-3600, kind="quality"),
        Draft("test", noon(25), {"subject": "021"}),
        draft(30, "open"),
    ]
    writing.store(connection, [one.numbered("yard", "e", seq) for seq, one in enumerate(drafts, 1)], 1)
    expected = {
        Search(): [5, 4, 3, 2, 1],
        Search("elsewhere"): [],
        Search("yard", "021"): [5, 3, 1],
        Search("yard", "021", ("position",)): [5, 1],
        Search("yard", "021", ("test",)): [4],
        Search(since=noon(10), until=noon(30)): [5, 4, 2, 1],
        Search("yard", "021", until=noon(10)): [3, 1],
        Search(since=noon(31)): [],
    }
    found = {
        search: [event["seq"] for event in browsing.newest(connection, search, 9)] for search in expected
    }
    assert found == expected


def test_a_long_trend_is_bounded_and_keeps_its_peak_and_its_gap(connection):
    minutes = [minute for minute in range(4000) if not 1000 < minute < 1500]
    same = {"site": "yard", "part": "contacts", "phase": "B", "camera": "ir", "valid_until": noon(0)}
    rows = [same | {"time": noon(60 * m), "max_c": 90 if m == 3001 else 20} for m in minutes]
    connection.execute(temperatures.insert(), rows)
    [points] = trends.trend(connection, "yard", "contacts", noon(0), noon(60 * 4000)).values()
    values = [value for _, value in points]
    assert len(points) <= trends.BUCKETS
    assert (values.count(90), values.count(None)) == (1, 1)
    short = trends.trend(connection, "yard", "contacts", noon(0), noon(0) + timedelta(minutes=2))
    assert short == {"B": [(noon(0), 20), (noon(60), 20)]}


def test_the_log_of_changes_pages_whole_and_outlives_a_line_cut_short(tmp_path):
    for number in range(20):
        record_command(tmp_path, "teach", "号" * 3000, number=number)
        with (tmp_path / "changes/changes.jsonl").open("a") as file:
            file.write('\n{"time": "20' * (number == 7))
    numbers, before = [], 10**9
    while before:
        changes, before = changes_before(tmp_path, before)
        assert len(changes) < 10
        numbers += [change["details"]["number"] for change in changes]
    assert numbers == list(reversed(range(20)))


def test_a_switch_keeps_only_its_newest_doubts_and_crowds_out_no_other(tmp_path):
    queue = ReviewQueue(tmp_path)
    for time, switch in enumerate(["022"] + ["021"] * 9):
        queue.add(Doubt(switch, "bay1", str(time), {}), {})
    times = [int(queue.read(name)[0].time) for name in queue.waiting()]
    assert times == [*range(9, 9 - WAITING_PER_SWITCH, -1), 0]
