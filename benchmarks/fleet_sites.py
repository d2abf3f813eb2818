"""Simulated sites: each has its own connection, and the daemon's own heartbeat and answers."""

import json
import selectors
import time
from contextlib import suppress
from datetime import UTC, datetime

from paho.mqtt.client import CallbackAPIVersion, Client

from daemon.outputs.answers import Answers, heartbeat
from daemon.outputs.inbox import Inbox
from daemon.outputs.mqtt import HEARTBEAT_S
from daemon.outputs.output import BATCH
from storage import writing
from storage.opening import new_epoch
from storage.records import Snapshot
from tests.support.fleet import change
from tests.support.servers import HOST

# What a real position event carries besides.
DETAILS = {
    "while_unobserved": False,
    "last_seen_at": None,
    "poles": {"A": "open", "B": "open", "C": "open"},
    "confidence": 0.991,
    "model": "reader-3f9c1a",
    "model_sha256": "3f9c1a" * 10 + "0000",
    "config_sha256": "c0ffee" * 10 + "0000",
    "evidence": "evidence/000000001-00000000-0000-0000-0000-000000000000",
    "clock_trusted": True,
}


class SimulatedSite:
    """It stands in for the journal too, with its events in memory."""

    def __init__(self, name, port, beat_at):
        self.site, self.epoch = name, new_epoch()
        self.events, self.states = [], {}
        self.asked = False
        self.client = None
        self._port, self._beat_at = port, beat_at
        self._inbox = Inbox()
        self._answers = Answers(self, self._inbox)
        self._acknowledged, self._awaited = 0, {}

    def nudge(self):
        self.asked = True

    def of_epoch(self, epoch, first_seq, last_seq, most):
        return self.events[first_seq - 1 : last_seq][:most] if epoch == self.epoch else []

    @property
    def backlog(self):
        return len(self.events) - self._acknowledged

    def connect(self):
        self.client = client = Client(CallbackAPIVersion.VERSION2, f"bladewatch-{self.site}")
        client.max_inflight_messages = BATCH
        client.will_set(f"bladewatch/{self.site}/status", '{"online": false}', 1, True)
        client.on_message = lambda _client, _data, message: self._inbox.take(message)
        client.on_publish = lambda _client, _data, mid, *_: self._count(mid)
        client.connect(HOST, self._port, 600)
        client.subscribe([(topic, 1) for topic in self._inbox.topics()])
        self._awaited = {}
        for event in self.events[self._acknowledged :]:
            self._send(event)

    def operate(self, switch):
        before = self.states.get(switch)
        previous, now = before and before.position, datetime.now(UTC)
        more = {"previous": previous, "started_at": now, "confirmed_at": now, **DETAILS}
        draft = change(switch, "open" if previous == "closed" else "closed", **more)
        self.events.append(event := draft.numbered(self.site, self.epoch, len(self.events) + 1))
        self.states[switch] = writing.state_after(event)
        if self.client:
            self._send(event)
        return event

    def tend(self, now):
        if self.client and (self.asked or now >= self._beat_at):
            snapshot = Snapshot(0, self.epoch, len(self.events), [*self.states.values()], [], ())
            self.asked = False
            for topic, payload, _ in self._answers.due(snapshot):
                self.client.publish(topic, json.dumps(payload), 1)
            if now >= self._beat_at:
                self._beat_at += HEARTBEAT_S * (1 + (now - self._beat_at) // HEARTBEAT_S)
                self.client.publish(
                    f"bladewatch/{self.site}/status", json.dumps(heartbeat(snapshot)), 1, True
                )

    def _send(self, event):
        topic = f"bladewatch/{self.site}/event/position/{event['switch']}"
        self._awaited[self.client.publish(topic, json.dumps(event), 1).mid] = event["seq"]

    def _count(self, mid):
        self._acknowledged = max(self._acknowledged, self._awaited.pop(mid, 0))


class Fleet:
    """One thread serves all the connections."""

    def __init__(self, count, port):
        now = time.monotonic()
        self.sites = [
            SimulatedSite(f"site-{n:03}", port, now + HEARTBEAT_S * n / count) for n in range(count)
        ]
        self._selector = selectors.DefaultSelector()
        self._tended_at = 0

    def turn(self, wait_s):
        for key, _ in self._selector.select(wait_s):
            site = key.data
            if site.client.loop_read() or site.client.loop_write():
                self._hang_up(key)
        if (now := time.monotonic()) - self._tended_at >= 0.1:
            self._tended_at = now
            for key in [key for key in self._selector.get_map().values() if not key.data.client.socket()]:
                self._hang_up(key)
            with suppress(OSError):
                for site in self.sites:
                    if site.client is None:
                        self._connect(site)
                    site.tend(now)

    def _connect(self, site):
        try:
            site.connect()
            self._selector.register(site.client.socket().fileno(), selectors.EVENT_READ, site)
        except (OSError, AttributeError, KeyError):
            site.client = None
            raise OSError from None

    def _hang_up(self, key):
        self._selector.unregister(key.fd)
        key.data.client = None
