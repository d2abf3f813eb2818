from datetime import UTC, datetime, timedelta

import pytest

from daemon.alarms.board import Board
from daemon.cameras.messages import Report, Tally
from daemon.clock import Moment
from daemon.config.loading import load
from daemon.config.thermal_plan import plan_thermal
from daemon.errors import InputError
from daemon.outputs.inbox import Inbox
from daemon.switches.terms import Reason
from daemon.switches.yard import Yard
from daemon.thermal.ambient import VALID_S, Weather
from daemon.thermal.messages import Measurement
from daemon.thermal.patrol import Patrol
from daemon.thermal.roster import Roster
from detectors.runtime.detection import Detection
from storage.evidence import Evidence

PHASES = {"A": [0, 0, 0.3, 1], "B": [0.3, 0, 0.6, 1], "C": [0.6, 0, 0.9, 1]}


def settings(site, **thermal):
    return load(site.write(cameras={"ir": {"url": "in"}}, thermal={"ir": thermal}).config).settings


class Bench:
    """A patrol on a clock of its own. It stands in for the journal."""

    def __init__(self, settings):
        self.now, self.events, self.current, self.kept = 0, [], [], []
        evidence = Evidence(settings.data_dir, 10**6)
        self.patrol = Patrol(Board([], self.moment), Inbox(), Yard(), self, evidence, lambda *_: None)
        self.patrol.configure(settings, self.moment)

    @property
    def moment(self):
        return Moment(self.now, datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=self.now))

    def temperatures(self):
        return self.current

    def record_temperatures(self, current, kept):
        self.current = current
        self.kept += kept

    def run(self, seconds, b_c=None, trouble=None, **seen):
        for _ in range(seconds):
            self.now += 1
            maxima_c = {"clamps": {"A": 20, "B": b_c, "C": 20}} if b_c else {}
            measurement = None if trouble else Measurement(self.now, maxima_c, **seen)
            drafts = self.patrol.take("ir", Report(Tally(), measurement, trouble), self.moment)
            self.events += [draft.details for draft in drafts + self.patrol.review(self.moment)]
        return [(event["alarm"], event["action"]) for event in self.events]


@pytest.fixture
def bench(site):
    return Bench(settings(site, parts={"clamps": {"phases": PHASES}}))


def test_losing_the_camera_keeps_the_alarm_and_withdraws_the_temperatures(bench):
    bench.run(70, 45)
    assert bench.run(100, trouble=Reason.FROZEN) == [("hot_spot", "raised"), ("camera_lost", "raised")]
    assert [event["detail"] for event in bench.events] == [
        "phase B is 25 K above the others, at 45 °C",
        "frozen",
    ]
    assert [one.max_c for one in bench.current] == [None] * 3
    assert bench.run(70, 20)[2:] == [("camera_lost", "cleared"), ("hot_spot", "cleared")]


def test_pictures_without_degrees_are_an_alarm_of_their_own_unless_they_are_strays(bench):
    bench.run(5, 20)
    assert bench.run(5, lack="false colour") == []
    assert bench.run(30, lack="false colour") == [("no_temperatures", "raised")]
    assert bench.run(1, 20)[1:] == [("no_temperatures", "cleared")]


def test_the_history_is_thinned_but_follows_a_change_and_marks_a_gap(bench):
    bench.run(1300, 20)
    for b_c in range(21, 26):
        bench.run(4, b_c)
    bench.patrol.stop(bench.moment)
    assert [one.max_c for one in bench.kept if one.phase == "B"] == [20, 20, 20, 21, 23, None]


def test_a_part_has_its_own_limits_and_takes_the_rest_from_its_camera(site):
    part = {"phases": PHASES, "alarm": {"max_c": 25}}
    bench = Bench(settings(site, parts={"clamps": part}, alarm={"persist_s": 5}))
    assert bench.run(6, 26) == [("hot_spot", "raised")]


def test_a_part_that_leaves_the_settings_takes_its_alarm_and_its_temperatures_along(bench, site):
    bench.run(70, 45)
    [cleared] = bench.patrol.configure(settings(site, parts={"tank": {"phases": PHASES}}), bench.moment)
    bench.patrol.review(bench.moment)
    assert (cleared.details["action"], {one.part for one in bench.current}) == ("cleared", {"tank"})


def test_steady_equipment_is_adopted_once_and_keeps_its_name_after_a_restart(site):
    plan = plan_thermal(settings(site))["ir"]
    left, right, stray = (Detection("insulator", 0.9, (x, 0.1, x + 0.1, 0.9)) for x in (0.1, 0.5, 0.8))
    roster = Roster(plan)
    for look in ([right, stray], [right], [right, stray]):
        roster.see(look)
    roster = Roster(plan)
    for _ in range(4):
        roster.see([left, right])
    assert roster.parts == {"ir-insulator": {"1": right.box, "2": left.box}}


def test_the_weather_lapses_and_nonsense_is_refused(monkeypatch):
    monkeypatch.setattr("daemon.thermal.ambient.time.monotonic", lambda: 0)
    weather = Weather()
    for payload, air_c in ((b"21", 21), (b" -3.5\n", -3.5), (b'{"temperature": 7, "wind": 2}', 7)):
        weather.hear("air", payload)
        assert weather.air_c("air", 1) == air_c
    for payload in (b"", b"293.15", b"NaN", b"true", b'"warm"', b"{}"):
        with pytest.raises(InputError):
            weather.hear("air", payload)
    assert (weather.air_c("air", 1), weather.air_c("air", VALID_S), weather.air_c(None, 1)) == (7, None, None)


@pytest.mark.parametrize(
    ("thermal", "message"),
    [
        ({"parts": {"x": {"phases": PHASES, "switch": "021"}}}, 'parts.x.switch: no switch "021"'),
        ({"ambient_topic": "air"}, "ambient_topic: there is no broker"),
        ({"ambient_topic": "air/#"}, "ambient_topic: name one topic"),
        ({"detect": False}, "parts: missing"),
        ({"alarm": {"over_phases_k": 2}}, "alarm.hysteresis_k: must be below"),
        ({"grades": {"over_phases_k": [3, 1, 15]}}, "grades.over_phases_k: each number must be above"),
    ],
)
def test_settings_that_cannot_work_are_refused(site, thermal, message):
    with pytest.raises(InputError, match=f"site.toml: thermal.ir.{message}"):
        settings(site, **thermal)
