"""The centre's decisions, on both databases, with messages made by hand."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import text

from daemon.centre import messages
from daemon.errors import InputError
from daemon.outputs.answers import heartbeat
from storage import fleet, history, writing
from storage.collecting import Intake
from storage.ledger import Ledger
from storage.records import Draft, Snapshot, stamp
from tests.support import databases
from tests.support.fleet import alarm, change

QUESTIONS = Path(__file__).parents[3] / "deploy" / "examples" / "questions.sql"
SITE = "north-yard"

connection = databases.connection


def ago(seconds):
    return datetime.now(UTC) - timedelta(seconds=seconds)


def day(epoch="a", positions=("closed", "open", "closed", "open"), first_s=1000):
    drafts = [
        change("021", one, time=ago(first_s - 100 * n), previous="bad") for n, one in enumerate(positions)
    ]
    return [draft.numbered(SITE, epoch, seq) for seq, draft in enumerate(drafts, 1)]


def sent(*events):
    return [(f"event/{event['kind']}/021", event) for event in events]


def status(events, **changes):
    states = {event["switch"]: writing.state_after(event) for event in events if event["kind"] == "position"}
    alarms = [writing.alarm_after(event) for event in events if event["kind"] == "alarm"]
    beat = heartbeat(Snapshot(0, events[-1]["epoch"], events[-1]["seq"], [*states.values()], alarms, ()))
    return "status", beat | changes


def whole(events, asked_s_ago=0, **changes):
    rows = {
        "states": [writing.state_after([e for e in events if e["kind"] == "position"][-1]).payload()],
        "alarms": [event for event in events if event["kind"] == "alarm"],
    }
    return "answer/states", status(events, **changes)[1] | rows | {"asked_at": stamp(ago(asked_s_ago))}


def refill(first_seq, last_seq, *events, epoch="a"):
    return "answer/refill", {"epoch": epoch, "first_seq": first_seq, "last_seq": last_seq, "events": events}


def read(ending, payload, retained=False):
    data = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
    return messages.read(f"bladewatch/{SITE}/{ending}", data, datetime.now(UTC), retained=retained)


def take(connection, *batch, retained=False, silent_after_s=600):
    intake = Intake(connection, [SITE], datetime.now(UTC))
    for ending, payload in batch:
        read(ending, payload, retained)[1](intake)
    return intake.finish(timedelta(seconds=silent_after_s))


def one(connection, query):
    return tuple(connection.execute(text(query)).one())


def state(connection):
    return one(connection, "SELECT position, quality, reason FROM switch_state")


def holes(connection):
    return one(connection, "SELECT missing_events, lost_events FROM site_state")


def state_at(connection, seconds_ago):
    [answer] = fleet.states_at(connection, SITE, ago(seconds_ago))
    return answer["position"], answer["quality"], answer["reason"]


def test_only_a_fresh_heartbeat_that_matches_vouches(connection):
    events = day()
    take(connection, *sent(*events, *events))
    assert list(history.find_events(connection, SITE)) == events
    assert state(connection) == state_at(connection, 0) == ("open", "invalid", "site_silent")
    assert take(connection, status(events), retained=True).states == {SITE: False}
    for time in (ago(60), ago(-3600)):
        assert take(connection, status(events, time=stamp(time))).states == {SITE: False}
    assert take(connection, status(events, digest="another")).states == {SITE: True}
    take(connection, whole(events, asked_s_ago=60))
    assert state(connection)[1] == "invalid"
    assert take(connection, status(events)).states == {}
    assert state(connection) == state_at(connection, 0) == ("open", "good", None)


def test_a_site_whose_clock_is_wrong_is_vouched_for_by_its_answers(connection):
    _, beat = status(events := day(), time="1970-01-01T00:10:00.000Z")
    take(connection, *sent(*events), ("answer/states", beat | {"asked_at": stamp(ago(0))}))
    assert state(connection) == ("open", "good", None)


def test_a_will_or_silence_makes_a_site_invalid_but_not_its_past(connection):
    take(connection, *sent(*(events := day())), status(events))
    take(connection, ("status", {"online": False}))
    assert state(connection) == state_at(connection, -1) == ("open", "invalid", "site_silent")
    assert state_at(connection, 50) == ("open", "good", None)
    take(connection, status(events), silent_after_s=-60)
    assert state(connection) == ("open", "invalid", "site_silent")


def test_a_site_whose_states_are_no_longer_renewed_does_not_vouch_for_them(connection):
    take(connection, *sent(*(events := day())), status(events))
    events[-1]["valid_until"] = stamp(ago(5))
    take(connection, status(events))
    assert state(connection) == ("open", "invalid", "site_silent")


def test_a_gap_is_asked_for_and_its_events_take_their_places(connection):
    events = day(positions=("closed", "open", "closed", "open", "bad"))
    take(connection, *sent(events[0]), status(events[:1]))
    wants = take(connection, *sent(events[3]))
    assert (wants.states, wants.refills[SITE].first_seq, wants.refills[SITE].last_seq) == ({SITE: True}, 2, 3)
    assert (state(connection), holes(connection)) == (("open", "invalid", "events_missing"), (2, 0))
    assert state_at(connection, 850) == ("closed", "invalid", "events_missing")
    take(connection, whole(events))  # its last event never came either
    assert (state(connection), holes(connection)) == (("bad", "good", None), (3, 0))
    assert state_at(connection, 0) == ("bad", "good", None)
    assert take(connection, refill(2, 3, *events[1:3])).refills[SITE].first_seq == 5
    assert take(connection, refill(5, 5, events[4]), refill(2, 3, *events[1:3])).refills == {}
    assert list(history.find_events(connection, SITE)) == events
    assert (state(connection), state_at(connection, 850)) == (("bad", "good", None), ("open", "good", None))
    arrivals, _ = fleet.arrivals_after(connection, 0, [], 100)
    assert [(e["seq"], late) for _, e, late in arrivals] == [(1, 0), (4, 0), (2, 1), (3, 1), (5, 1)]


def test_what_the_site_no_longer_has_is_lost_and_its_word_mends_the_states(connection):
    events = [*day(), alarm("chatter", "021").numbered(SITE, "a", 5)]
    take(connection, *sent(events[0]), status(events))
    assert take(connection, refill(2, 5, events[2]), whole(events)).refills == {}
    assert (state(connection), holes(connection)) == (("open", "good", None), (0, 3))
    assert one(connection, "SELECT alarm FROM alarms WHERE active") == ("chatter",)
    assert state_at(connection, 850)[1:] == ("invalid", "events_missing")
    connection.execute(text("UPDATE sites SET digest = NULL"))
    assert take(connection, status(events)).states == {}


def test_the_end_of_an_epoch_is_fetched_and_comes_before_the_next(connection):
    old, new = day(), day("b", ["bad"], 100)
    wants = take(connection, *sent(*old[:2], *new), status(new))
    assert ((gap := wants.refills[SITE]).epoch, gap.first_seq, holes(connection)) == ("a", 3, (0, 0))
    assert take(connection, refill(3, gap.last_seq, *old[2:]), status(old)).refills == {}
    assert list(history.find_events(connection, SITE)) == old + new
    assert (state(connection), holes(connection)) == (("bad", "good", None), (0, 0))


def test_no_other_kind_of_event_changes_a_state_or_a_view(connection):
    events = day()
    hot = alarm("hot_spot", "jaw", switch="021", position="closed")
    test = Draft("test", ago(5), {"test": True, "subject": "021", "test_position": "closed"})
    later = Draft("of_a_later_release", ago(5), {"switch": "021", "position": "closed", "quality": "good"})
    events += [draft.numbered(SITE, "a", seq) for seq, draft in enumerate((hot, test, later), 5)]
    take(connection, *sent(*events), status(events))
    assert state(connection) == state_at(connection, 0) == ("open", "good", None)
    assert [one(connection, f"SELECT count(*) FROM switch_{name}") for name in ("changes", "spans")] == [
        (4,)
    ] * 2
    assert list(history.find_events(connection, SITE, switch="021")) == events[:4]
    for kind, found in (("alarm", events[4]), ("test", events[5])):
        assert list(history.find_events(connection, SITE, switch="021", kind=kind)) == [found]


def test_the_example_questions(connection):
    failed = Draft(
        "confirmation", ago(5), {"subject": "021", "expected": "closed", "outcome": "contradicted"}
    )
    events = day()
    events += [alarm("chatter", "021").numbered(SITE, "a", 5), failed.numbered(SITE, "a", 6)]
    take(connection, *sent(*events), status(events))
    questions = QUESTIONS.read_text().replace("2027-01-01", "2000-01-01").split("\n\n")

    def counts():
        return [len(connection.exec_driver_sql(question).all()) for question in questions]

    assert counts() == [1, 0, 0, 4, 1, 1, 1]
    take(connection, ("status", {"online": False}))
    assert counts()[:3] == [0, 1, 1]


@pytest.mark.parametrize(
    "wrong",
    [
        {"site": "south-yard"},
        {"seq": 0},
        {"seq": 2**70},
        {"seq": True},
        {"epoch": "x" * 3000},
        {"time": "yesterday"},
        {"time": "2027-02-30T00:00:00.000Z"},
        {"confirmed_at": 5},
        {"while_unobserved": "perhaps"},
        {"position": "ajar"},
        {"verified": None},
        {"kind": "alarm"},
        {"why": "a\0"},
        {"why": "\ud800"},
        {"why": "x" * 200_000},
    ],
    ids=lambda wrong: ascii(wrong)[:40],
)
def test_an_event_that_could_break_the_history_is_refused(wrong):
    with pytest.raises(InputError):
        read("event/position/021", day()[0] | wrong)


@pytest.mark.parametrize("ending", ["event/position/021", "status", "answer/states", "answer/refill"])
@pytest.mark.parametrize(
    "payload", [b"", b"\xff", b"[]", b"[" * 5000, b'{"online": true, "epoch": []}'], ids=len
)
def test_rubbish_is_refused(ending, payload):
    with pytest.raises(InputError):
        read(ending, payload)


def test_odd_but_sound_text_is_stored(connection):
    event = day()[0] | {"switch": "1号'\\u0000\";--"}
    take(connection, ("event/position/x", json.dumps(event | {"score": float("nan")}).encode()))
    assert one(connection, "SELECT switch, previous FROM switch_changes") == (event["switch"], "bad")


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(1, 12)), max_size=60))
def test_in_any_order_each_event_gets_one_number_and_each_epoch_keeps_its_order(arrivals):
    given_out = [0]

    def take_numbers(count):
        given_out[0] += count
        return given_out[0] - count + 1

    ledger, numbers = Ledger(None, {}, None, list, take_numbers), {}
    for key in arrivals:
        place = ledger.place(*key, "now")
        assert (place is None) == (key in numbers)
        numbers.setdefault(key, place and place[0])
    assert len(set(numbers.values())) == len(numbers)
    for epoch, reached in ledger.epochs.items():
        have = sorted(seq for name, seq in numbers if name == epoch)
        assert have == sorted(have, key=lambda seq: numbers[epoch, seq])
        gaps = [gap for gap in ledger.gaps if gap.epoch == epoch and gap.standing == "missing"]
        lacking = [seq for gap in gaps for seq in range(gap.first_seq, gap.last_seq + 1)]
        assert sorted(have + lacking) == list(range(1, reached + 1))
