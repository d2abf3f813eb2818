"""One real daemon with every link on, in a zone other than UTC."""

import json
import subprocess
from datetime import UTC, datetime

import pytest

from tests.support.master import COMMON_ADDRESS, Master
from tests.support.servers import HOST, Redis, free_port
from tests.support.waiting import wait_for

CONTACT = "bladewatch/yard/contact/021"


def contact(position):
    return json.dumps({"position": position, "time": datetime.now(UTC).isoformat()})


def test_contacts_confirmations_and_tests_reach_every_output(site, camera, subscriber):
    publish, port = subscriber.client.publish, free_port()
    publish(CONTACT, contact("bad"), 1, True)
    publish("bladewatch/yard/command/states", '{"asked_at": "retained"}', 1, True).wait_for_publish()
    station = {"listen": f"{HOST}:{port}", "masters": [HOST], "common_address": COMMON_ADDRESS}
    station |= {"positions": {"021": 1001}, "alarms": {"contact_mismatch": {"021": 3001}}}
    with Redis() as redis, redis.client() as client, Master(port) as master:
        site.settings["cameras"]["bay1"]["delay_s"] = 0.2
        site.write(
            redis={"url": redis.url}, iec104=station, contacts={"mismatch_s": 0.5, "stale_after_s": 600}
        )
        site.start(TZ="Asia/Kathmandu")
        first = subscriber.wait_event(kind="position", position="closed")
        [shown, *_] = wait_for(lambda: master.got(address=1001, value="ON", cause="SPONTANEOUS"))
        assert shown["time"] == pytest.approx(datetime.fromisoformat(first["time"]).timestamp(), abs=5e-4)
        wait_for(lambda: "lay retained" in site.log)
        assert site.request("/api/v1/contacts") == (200, "[]")

        publish(CONTACT, contact("open"), 1)
        assert subscriber.wait_event(alarm="contact_mismatch")["priority"] == "high"
        wait_for(lambda: master.got(address=3001, value=True))
        assert site.request("/api/v1/contacts", {"switch": "021", "position": "closed"})[0] == 204
        subscriber.wait_event(alarm="contact_mismatch", action="cleared")
        assert [(e["contact"], e["by"]) for e in subscriber.events(kind="contact")] == [
            ("open", "mqtt"),
            ("closed", "api"),
        ]

        site.run("test", "021", "open", "--by", "commissioning")
        test = subscriber.wait_event(kind="test", test=True, test_position="open", by="commissioning")
        assert not test.keys() & {"switch", "position", "quality"}
        wait_for(lambda: master.got(test=True))
        wait_for(lambda: "test" in [fields["kind"] for _, fields in client.xrange("bladewatch/events")])
        assert json.loads(client.hget("bladewatch/yard/state", "021"))["position"] == "closed"
        assert site.rows("history", "--at", "now")[0]["position"] == "closed"
        assert (subscriber.positions(), master.got(address=1001, value="OFF")) == (["closed"], [])

        question = [*site.command, "confirm", "021", "open", "--within", "2", "--config", site.config]
        assert subprocess.run(question).returncode in (
            3,
            5,
        )  # a busy box may get too few frames to contradict
        camera.look = "open"
        [answer] = site.rows("confirm", "021", "open", "--within", "90")
        stored = subscriber.wait_event(id=answer["id"], outcome="confirmed", seen="open")
        wait_for(lambda: list((site.data / stored["evidence"]).glob("*.after.jpg")))
        assert not subscriber.latest("/answer/states")
        assert site.stop() == 0
        wait_for(lambda: "Invalid" in master.got(address=1001)[-1]["quality"])
