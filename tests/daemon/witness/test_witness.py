"""Contacts and confirmations, on a fake clock."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from daemon.alarms.board import Board
from daemon.cameras.messages import Model, Observation
from daemon.clock import Moment
from daemon.config.plan import plan_switches
from daemon.config.settings import Settings
from daemon.errors import InputError
from daemon.switches.terms import Position, Sighting
from daemon.switches.yard import Yard
from daemon.witness.confirmations import MAX_QUESTIONS, Confirmations
from daemon.witness.contacts import Contacts
from tests.support.bench import LETTERS, STEP_S
from tests.support.fleet import table
from tests.support.history import noon

REGION = [0.1, 0.1, 0.5, 0.3]


class Bench:
    """Switch 021 has been seen closed for 10 s."""

    def __init__(self):
        switch = {"camera": "bay1", "poles": dict.fromkeys("ABC", REGION)}
        cameras = {"bay1": {"url": "rtsp://127.0.0.1/bay1", "delay_s": 3}}
        self.settings = table(Settings, Path(), site="yard", cameras=cameras, switches={"021": switch})
        self.now, self.drafts, self.woken = 0.0, [], []
        self.yard = Yard()
        self.yard.configure(plan_switches(self.settings), {}, self.moment)
        self.board, self.contacts = Board([], self.moment), Contacts(self.yard)
        self.confirmations = Confirmations(
            self.yard, lambda *ids: "/".join(ids), lambda *a: self.woken.append(a)
        )
        self.show("CCC", 10)

    @property
    def moment(self):
        return Moment(self.now, noon(self.now))

    def show(self, poles, seconds, contact=None, late_s=0):
        """As in `tests.support.bench`, but `-` and `=` stand for all poles."""
        for _ in range(round(seconds / STEP_S)):
            self.now = round(self.now + STEP_S, 6)
            if poles != "-":
                self._observe(poles, self.now - late_s)
            self.yard.age(self.moment)
            self.drafts += self.confirmations.age(self.moment)
            if contact:
                self.drafts += self.contacts.report("021", Position(contact), None, self.moment, "rtu")
            for key, condition in self.contacts.conditions(self.now):
                self.drafts += self.board.set(key, condition, self.moment)
        return self

    def ask(self, position, within_s=30):
        return self.confirmations.ask("021", Position(position), within_s, self.settings.cameras, self.moment)

    def alarms(self):
        return [(d.details["alarm"], d.details["action"]) for d in self.drafts if d.kind == "alarm"]

    def _observe(self, poles, at):
        plans = self.yard.bays["021"].plan
        marks = () if poles == "=" else zip(plans, poles, strict=True)
        sightings = {
            plan.id: Sighting(at, LETTERS.get(mark.upper()), mark.islower(), 0.9) for plan, mark in marks
        }
        observation = Observation(at, sightings, {"021": Model("reader", "")}, {}, repeat=poles == "=")
        self.yard.observe("bay1", observation, self.moment)
        self.drafts += self.confirmations.observe("bay1", observation, self.moment)


@pytest.mark.parametrize(
    ("expected", "scenes", "outcome", "seen", "after_s"),
    [
        ("open", [("CCC", 4), ("iii", 6), ("OOO", 20)], "confirmed", "open", 11.2),
        ("closed", [("CCC", 30)], "confirmed", "closed", 4),
        ("open", [("CCC", 30)], "contradicted", "closed", 30),
        ("open", [("iii", 4), ("III", 26)], "incomplete", "intermediate", 30),
        ("open", [("OOC", 30)], "incomplete", "bad", 30),
        ("open", [("CCC", 25), ("iii", 5)], "incomplete", None, 30),
        ("open", [("CCC", 29.4), ("OOO", 0.6)], "cannot_judge", None, 30),
        ("open", [("CCC", 10), ("-", 20)], "cannot_judge", None, 30),
        ("open", [("OO?", 30)], "cannot_judge", None, 30),
        # Frames that may have been taken before the question, and then none, or only repeats.
        ("closed", [("CCC", 3.2), ("-", 26.8)], "cannot_judge", None, 30),
        ("closed", [("CCC", 3.2), ("=", 26.8)], "cannot_judge", None, 30),
        ("closed", [("CCC", 2.8), ("OOO", 27.2)], "contradicted", "open", 30),
    ],
)
def test_answers(expected, scenes, outcome, seen, after_s):
    bench = Bench()
    answer = bench.ask(expected)
    for scene in scenes:
        bench.show(*scene)
    assert bench.drafts == [draft := answer.result(0)]
    assert (draft.details["outcome"], draft.details["seen"], draft.time) == (
        outcome,
        seen,
        noon(10 + after_s),
    )
    assert draft.details["evidence"] == f"021/{draft.id}"
    assert bench.woken[0][0] == "021"


def test_frames_that_come_late_count_from_when_they_were_taken():
    bench = Bench().show("-", 4)
    answer = bench.ask("closed", 6)
    bench.show("CCC", 6, late_s=3.9)
    assert answer.result(0).details["outcome"] == "cannot_judge"


def test_a_switch_that_is_out_of_service_or_gone_cannot_be_judged():
    bench = Bench()
    bench.yard.bays["021"].switch.in_service = False
    first, second = bench.ask("closed", 10), bench.ask("closed")
    bench.show("CCC", 10).yard.retire(["021"], bench.moment)
    bench.show("-", STEP_S)
    assert [(a.result(0).details["outcome"], a.result(0).details["reason"]) for a in (first, second)] == [
        ("cannot_judge", "out_of_service"),
        ("cannot_judge", "stopped"),
    ]


def test_questions_that_cannot_be_answered_are_refused():
    bench = Bench()
    with pytest.raises(InputError, match="allow more than 4 s"):
        bench.ask("open", 4)
    for _ in range(MAX_QUESTIONS):
        bench.ask("open")
    with pytest.raises(InputError, match="the limit"):
        bench.ask("open")


def test_an_ordinary_operation_raises_no_alarm_and_stores_each_change_of_the_contact():
    bench = Bench().show("CCC", 5, "closed").show("iii", 12, "intermediate").show("OOO", 40, "open")
    assert [(d.kind, d.details["contact"]) for d in bench.drafts] == [
        ("contact", position) for position in ("closed", "intermediate", "open")
    ]


def test_a_drive_that_turned_without_its_blade_is_one_alarm_and_changes_no_state():
    bench = Bench().show("CCC", 29, "open")
    assert bench.alarms() == []
    bench.show("CCC", 40, "open")
    assert bench.alarms() == [("contact_mismatch", "raised")]
    assert [(state.position, state.quality) for state in bench.yard.states(bench.moment)] == [
        ("closed", "good")
    ]
    bench.show("-", 6, "open").show("-", 40, "closed")  # one witness cannot clear it
    assert len(bench.alarms()) == 1
    assert bench.show("CCC", 2, "closed").alarms()[1:] == [("contact_mismatch", "cleared")]


def test_a_stale_contact_is_no_witness():
    bench = Bench().show("CCC", STEP_S, "closed").show("CCC", 59)
    assert bench.show("OOO", 60).alarms() == [("contact_stale", "raised")]
    assert [(one["age_s"], one["stale"]) for one in bench.contacts.describe(bench.moment)] == [(119, True)]
    assert bench.show("OOO", 1, "open").alarms()[1:] == [("contact_stale", "cleared")]


def test_an_older_report_does_not_replace_a_newer():
    bench = Bench().show("CCC", 1, "closed")
    with pytest.raises(InputError, match="a later report"):
        bench.contacts.report("021", Position.OPEN, noon(5), bench.moment, "rtu")


@pytest.mark.parametrize(
    ("switch", "position", "age_s", "message"),
    [
        ("021", "open", 3600, "s old"),
        ("021", "open", -3600, "in the future"),
        ("021", "open", None, "time: Field required"),
        ("021", 1, 0, "position: Input should be 'open'"),
        ("21", "open", 0, 'did you mean "021"'),
    ],
)
def test_a_message_that_is_not_fresh_or_not_clear_is_refused(switch, position, age_s, message):
    time = {} if age_s is None else {"time": (datetime.now(UTC) - timedelta(seconds=age_s)).isoformat()}
    with pytest.raises(InputError, match=message):
        Bench().contacts.hear(f"bladewatch/yard/contact/{switch}", json.dumps({"position": position, **time}))
