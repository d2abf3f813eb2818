import socket
import time
from datetime import UTC, datetime, timedelta

import pytest

from daemon.config.iec104 import Iec104
from daemon.outputs.iec104.outstation import Outstation
from daemon.outputs.iec104.requests import answer
from daemon.outputs.iec104.values import Points
from storage.records import Draft, Temperature
from tests.support.fleet import Outpost, alarm, change, table
from tests.support.link import Link
from tests.support.master import COMMON_ADDRESS, Master
from tests.support.servers import HOST, free_port
from tests.support.waiting import wait_for

ZONE, AHEAD_S = "Asia/Shanghai", 8 * 3600
POINTS = {
    "positions": {"021": 1001, "022": 1002},
    "verified": {"021": 2001},
    "tests": {"021": 8001},
    "alarms": {"pole_discrepancy": {"021": 3001}},
    "temperatures": {"jaw": {"B": 4001}},
}
SPONTANEOUS, INTERROGATED = {"cause": "SPONTANEOUS"}, {"cause": "INTERROGATED_BY_STATION"}


@pytest.fixture
def box_in_newfoundland(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "America/St_Johns")
        time.tzset()
        yield
    time.tzset()


def station(folder, masters=(HOST,), **more):
    outpost = Outpost(folder, "yard")
    outpost.port = free_port()
    keys = {"masters": list(masters), "common_address": COMMON_ADDRESS, "time_zone": ZONE, **POINTS, **more}
    for master in Outstation(table(Iec104, listen=f"{HOST}:{outpost.port}", **keys), outpost.journal).masters:
        outpost.run(master)
    return outpost


def interrogated(master, times=1):
    wait_for(lambda: len(master.got(answer="C_IC_NA_1", cause="ACTIVATION_TERMINATION")) >= times)
    return {one["address"]: (one["value"], one["quality"]) for one in master.got(**INTERROGATED)}


def shown(master, address, count):
    def got():
        return master.got(address=address, **SPONTANEOUS)

    wait_for(lambda: len(got()) >= count, explain=lambda: str(master.received))
    return [(one["value"], one["quality"]) for one in got()]


def test_a_master_sees_every_position_quality_and_time(tmp_path, box_in_newfoundland):
    with station(tmp_path) as site, Master(site.port) as master:
        assert interrogated(master) == {
            1001: ("INTERMEDIATE", ["Invalid", "NonTopical"]),
            1002: ("INTERMEDIATE", ["Invalid", "NonTopical"]),
            2001: (False, ["Invalid"]),
            3001: (False, []),
            4001: (0, ["Invalid"]),
        }
        moved_at = datetime.now(UTC).replace(microsecond=123_000) - timedelta(minutes=7)
        site.record(*(change("021", one, time=moved_at) for one in ("closed", "intermediate", "bad", "open")))
        site.show("021", "open", "questionable", kind="quality")
        site.show("021", "open", "invalid", kind="quality", reason="out_of_service")
        site.show("021", "open", kind="quality", verified=True)
        assert shown(master, 1001, 7) == [
            ("ON", []),
            ("INTERMEDIATE", []),
            ("INDETERMINATE", []),
            ("OFF", []),
            ("OFF", ["NonTopical"]),
            ("OFF", ["Invalid", "NonTopical", "Blocked"]),
            ("OFF", []),
        ]
        assert master.got(address=1001, **SPONTANEOUS)[0]["time"] == pytest.approx(
            moved_at.timestamp() + AHEAD_S, abs=5e-4
        )

        site.record(alarm("pole_discrepancy", "021"))
        now = datetime.now(UTC)
        hot = Temperature("jaw", "B", "ir", None, now, 61.5, None, None, None, None, now + timedelta(hours=1))
        site.journal.record_temperatures([hot], [])
        assert (shown(master, 3001, 1), shown(master, 4001, 1)) == ([(True, [])], [(61.5, [])])
        master.do("interrogate")
        values = interrogated(master, 2)
        assert [values[address] for address in (1001, 2001, 3001, 4001)] == [
            ("OFF", []),
            (True, []),
            (True, []),
            (61.5, []),
        ]

        site.record(Draft("test", now, {"test": True, "subject": "021", "test_position": "closed"}))
        assert shown(master, 1001, 9)[7:] == [("OFF", ["Invalid", "Substituted"]), ("OFF", [])]
        assert [(one["address"], one["value"]) for one in master.got(test=True)] == [
            (8001, "ON"),
            (1001, "OFF"),
        ]

        for action, kind in (("set the clock", "C_CS_NA_1"), ("command", "C_DC_NA_1")):
            master.do(action)
            assert [one["negative"] for one in wait_for(lambda kind=kind: master.got(answer=kind))] == [True]


def test_no_event_is_missed_across_a_silent_link_a_stop_of_data_or_a_restart(tmp_path):
    start = datetime.now(UTC).replace(microsecond=0) - timedelta(minutes=30)
    drafts = [change("021", ("open", "closed")[n % 2], time=start + timedelta(seconds=n)) for n in range(330)]

    def seconds(master):
        times = (one["time"] - AHEAD_S - start.timestamp() for one in master.got(address=1001, **SPONTANEOUS))
        return list(dict.fromkeys(map(round, times)))

    with station(tmp_path) as site:
        with Link(site.port) as link, Master(link.port) as master:
            interrogated(master)
            link.cut()
            site.record(*drafts[:300])
            assert site.journal.backlog(HOST) == 300
            link.mend()
            site.wait_sent()
            master.do("stop data")
            wait_for(lambda: not site.outputs[0].delivering)
            site.record(*drafts[300:320])
            master.do("start data")
            wait_for(lambda: seconds(master) == list(range(320)), explain=lambda: str(seconds(master)))
            site.wait_sent()
        site.record(*drafts[320:])
    with station(tmp_path, tagged_interrogation=True) as site, Master(site.port) as master:
        assert interrogated(master)[1002] == ("INTERMEDIATE", ["Invalid", "NonTopical"])
        assert seconds(master)[:10] == list(range(320, 330))
        assert all(one["time"] for one in master.got(**INTERROGATED))


def test_only_the_listed_masters_get_an_answer(tmp_path):
    with station(tmp_path, ["127.0.0.2"]) as site:
        site.show("021", "open")
        with socket.create_connection((HOST, site.port), 30) as stranger:
            assert stranger.recv(100) == b""
        assert site.journal.backlog("127.0.0.2") == 1


@pytest.mark.parametrize(
    ("request_hex", "answer_hex", "values_follow"),
    [
        ("64 01 06 05 2f00 000000 14", "64 01 07 05 2f00 000000 14", True),
        ("64 01 06 00 ffff 000000 14", "64 01 07 00 2f00 000000 14", True),  # to all stations
        ("64 01 06 00 3000 000000 14", "64 01 6e 00 3000 000000 14", False),  # to another
        ("64 01 06 00 2f00 000000 15", "64 01 47 00 2f00 000000 15", False),  # a group
        ("64 01 03 00 2f00 000000 14", "64 01 6d 00 2f00 000000 14", False),
        ("2e 01 86 00 2f00 e90300 81", "2e 01 c7 00 2f00 e90300 81", False),  # a select, as a test
        ("c8 01 06 00 2f00 000000 00", "c8 01 6c 00 2f00 000000 00", False),
    ],
)
def test_requests(request_hex, answer_hex, values_follow):
    assert answer(bytes.fromhex(request_hex), 47) == (bytes.fromhex(answer_hex), values_follow)


def test_time_tags_tell_of_summer_time_and_of_a_doubtful_clock():
    points = Points(table(Iec104, masters=[HOST], common_address=1, time_zone="Europe/Berlin"))
    tag = points.time_tag(datetime(2027, 7, 4, 22, 30, tzinfo=UTC), trusted=False)
    assert (tag.day_of_month, tag.day_of_week, tag.hours, tag.summer_time, tag.invalid) == (
        5,
        1,
        0,
        True,
        True,
    )
