"""The real centre, with real brokers and databases."""

import json
import subprocess
import sys
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import pytest
import trustme

from daemon.config.links import Mqtt
from daemon.outputs.keeper import DeliveryError
from daemon.outputs.session import Session
from tests.support.fleet import Centre, Outpost, alarm, change, table
from tests.support.link import Link
from tests.support.servers import HOST, Mosquitto, Postgres, Redis, free_port
from tests.support.waiting import wait_for

DEPLOY = Path(__file__).parents[3] / "deploy"


def operations(count):
    return [change("021", ("open", "closed")[number % 2]) for number in range(count)]


def test_what_a_bridge_at_its_defaults_drops_is_refilled(broker, tmp_path):
    with ExitStack() as stack:
        link = stack.enter_context(Link(broker.port))
        bridge = [f"address {HOST}:{link.port}", "topic bladewatch/# both 1", "restart_timeout 1"]
        settings = ["allow_anonymous true", "max_queued_messages 1000", "connection centre", *bridge]
        local = stack.enter_context(Mosquitto(tmp_path, *settings))
        centre = stack.enter_context(Centre(tmp_path / "centre", mqtt={"url": broker.url})).start()
        site = stack.enter_context(Outpost(tmp_path, "north", local.url))
        site.show("021", "bad")
        centre.wait_state("north", "021", "bad", "good", None)
        link.cut()
        site.record(*operations(1500), alarm("chatter", "021"))
        site.wait_sent()
        link.mend()
        wait_for(lambda: centre.ids("north") == site.ids, 60, lambda: centre.log)
        assert centre.sql("SELECT count(arrival) FROM events")[0][0] > 400
        centre.wait_state("north", "021", "closed", "good", None)

        assert [row["id"] for row in centre.rows("history", "--switch", "021", "--last", "2")] == site.ids[
            -3:-1
        ]
        assert [row["alarm"] for row in centre.rows("alarms", "list")] == ["chatter"]
        [summary] = json.loads(centre.request("/api/v1/sites")[1])["sites"]
        assert (summary["online"], summary["good"], summary["high"]) == (True, 1, 1)
        assert (centre.metrics()["centre_stored_total",], centre.metrics()["centre_missing_events",]) == (
            1502,
            0,
        )
        site.outputs[0].stop()
        centre.wait_state("north", "021", "closed", "invalid", "site_silent")
        [state] = json.loads(centre.request("/api/v1/states?site=north")[1])
        [then] = centre.rows("history", "--at", "now")
        assert (state["reason"], then["site"], then["reason"]) == ("site_silent", "north", "site_silent")
        assert (centre.stop(), "Traceback" in centre.log) == (0, False)


def test_no_kill_loses_an_event_or_stores_one_twice(broker, tmp_path):
    def in_redis():
        streams = [
            fields for name in ("events", "refills") for _, fields in client.xrange(f"bladewatch/{name}")
        ]
        state = json.loads(client.hget("bladewatch/north/state", "021") or "{}")
        return sorted(json.loads(fields["event"])["id"] for fields in streams), state.get("quality")

    with ExitStack() as stack:
        postgres, redis = stack.enter_context(Postgres()), stack.enter_context(Redis())
        client = stack.enter_context(redis.client())
        links = {"mqtt": {"url": broker.url}, "database": {"url": postgres.new_database()}}
        centre = Centre(tmp_path / "centre", **links, redis={"url": redis.url}, centre={"sites": ["north"]})
        stack.enter_context(centre).start()
        site, other = (
            stack.enter_context(Outpost(tmp_path, name, broker.url)) for name in ("north", "south")
        )
        other.show("021", "open")
        for victim in (centre, postgres, broker, redis):
            site.record(*operations(50))
            victim.kill()
            site.record(*operations(50))
            victim.start()
        wait_for(lambda: centre.ids("north") == site.ids, 60, lambda: centre.log)
        wait_for(lambda: in_redis() == (sorted(site.ids), "good"), 60, lambda: centre.log)
        assert 0 < client.ttl("bladewatch/north/state") <= 30
        assert [row["id"] for row in centre.rows("history")] == site.ids
        site.outputs[0].stop()
        wait_for(lambda: in_redis()[1] == "invalid")


class Deployment:
    """The shipped files, with this folder's certificates and with ports on loopback."""

    def __init__(self, folder):
        self.folder = folder
        authorities = {name: trustme.CA() for name in ("sites", "centre")}
        for name, authority in authorities.items():
            authority.cert_pem.write_to_path(folder / f"{name}-ca.pem")
        holders = {"broker": "centre", "bladewatch.centre": "centre", "north": "sites", "south": "sites"}
        for name, authority in holders.items():
            issued = authorities[authority].issue_cert(HOST, common_name=name)
            issued.cert_chain_pems[0].write_to_path(folder / f"{name}.pem")
            issued.private_key_pem.write_to_path(folder / f"{name}.key")
        self.ports = {"8884": free_port()}
        self.central = self._broker("centre.conf", "8883")
        self.local = self._broker("site.conf", "1883")

    def login(self, name, port):
        files = {"ca_file": "centre-ca.pem", "cert_file": f"{name}.pem", "key_file": f"{name}.key"}
        return table(Mqtt, self.folder, url=f"mqtts://{HOST}:{self.ports[port]}", **files)

    def _broker(self, name, port):
        broker = Mosquitto(self.folder)
        self.ports[port] = broker.port
        text = (DEPLOY / "mosquitto" / name).read_text().replace("1883 127.0.0.1", "1883")
        for shipped, ours in self.ports.items():
            text = text.replace(f"listener {shipped}", f"listener {ours} {HOST}")
        text = text.replace("centre.example:8883", f"{HOST}:{self.ports['8883']}").replace(
            "certs/site.", "certs/north."
        )
        text = text.replace("/etc/mosquitto/certs", str(self.folder)).replace("/etc", str(DEPLOY))
        user = broker.config.read_text().splitlines()[0]
        broker.config.write_text(
            f"{user}\npersistence_location {self.folder}/\npersistence_file {name}.db\n{text}"
        )
        return broker


def test_the_shipped_bridge_drops_nothing_and_one_site_cannot_pass_for_another(tmp_path):
    shipped, heard, overheard = Deployment(tmp_path), [], []

    def session(name, port, into, client_id="collector", **options):
        opened = Session(shipped.login(name, port), client_id, None, into.append, **options)
        stack.enter_context(closing(opened)).subscribe({"bladewatch/#"})
        opened.publish([(f"bladewatch/{name}/hello", {}, False)])  # so the subscription is in force
        return opened

    def events():
        return list(
            dict.fromkeys(json.loads(one.payload)["id"] for one in list(heard) if "/event/" in one.topic)
        )

    with ExitStack() as stack:
        stack.enter_context(shipped.local)
        site = stack.enter_context(Outpost(tmp_path, "north", shipped.local.url))
        with shipped.central:
            session("bladewatch.centre", "8884", heard, lasting=True)
            site.show("021", "bad")
            wait_for(events)
        site.record(*operations(1500))
        site.wait_sent()
        stack.enter_context(shipped.central)
        collector = session("bladewatch.centre", "8884", heard, lasting=True)
        wait_for(lambda: events() == site.ids, 60)

        forged = (
            "event/position/021",
            "status",
            "state/021",
            "answer/refill",
            "command/states",
            "contact/021",
        )
        for name, port, ending in [
            *(("south", "8883", one) for one in forged),
            ("bladewatch.centre", "8884", "status"),
        ]:
            forger = session(name, port, [], "forger")
            with suppress(DeliveryError):  # some releases of Mosquitto also hang up
                forger.publish([(f"bladewatch/north/{ending}", {"id": "forged"}, True)])
        south = session("south", "8883", overheard)  # with the collector's client id
        south.publish([("bladewatch/south/status", {"id": "its own"}, False)])
        collector.mention([("bladewatch/north/command/states", {"asked_at": "now"}, False)])
        for text in (b"its own", b'"states": ['):
            wait_for(lambda text=text: any(text in one.payload for one in list(heard)))
        assert not any(b"forged" in one.payload for one in heard)
        assert {one.topic.split("/")[1] for one in overheard} == {"south"}
        with pytest.raises(DeliveryError):
            session("south", "8884", overheard)


def test_the_example_subscriber(broker, tmp_path):
    command = [sys.executable, DEPLOY / "examples" / "subscriber.py", HOST, str(broker.port)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as example, ExitStack() as stack:
        stack.callback(example.kill)
        assert example.stderr.readline() == "listening\n"
        drafts = {1: change("021", "closed"), 2: alarm("chatter", "021"), 5: change("021", "open")}
        session = stack.enter_context(closing(Session(table(Mqtt, url=broker.url), "site")))
        events = [drafts[seq].numbered("north", "a", seq) for seq in (1, 1, 2, 5)]
        session.publish([(f"bladewatch/north/event/{event['kind']}/021", event, False) for event in events])
        lines = [example.stdout.readline().strip() for _ in range(3)]
    assert lines == ["north 021: closed (good)", "north: missed 2 events", "north 021: open (good)"]
