"""The real daemon, broker and PostgreSQL under random faults, while switches change."""

import os
import random
import signal
import sqlite3
import time
from collections import Counter
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field

import psutil
import psycopg

from tests.support.faults import SmallDisk, WallClock
from tests.support.http_camera import HttpCamera
from tests.support.link import Link
from tests.support.servers import HOST, Mosquitto, Postgres
from tests.support.site import Site
from tests.support.subscriber import Subscriber
from tests.support.waiting import wait_for

INVALID_AFTER_S = 10  # short, so that some faults outlast it
HOLD_S = (6, 16)
FAULT_S = (0.5, 14)
SERVED_WITHIN_S = 0.5


@dataclass
class Record:
    """What really happened, and what came out. Times are monotonic."""

    wall_offset_s: float = field(default_factory=lambda: time.time() - time.monotonic())
    holds: dict = field(default_factory=dict)  # by switch: [(since, position)]
    sight: dict = field(default_factory=dict)  # by switch: [[from, to]] with its whole pipeline running
    faults: Counter = field(default_factory=Counter)
    messages: list = field(default_factory=list)
    stored: list = field(default_factory=list)
    copied: list = field(default_factory=list)
    log: str = ""


class FaultRun:
    def __init__(self, folder, switches, seed):
        self.rng, self.record, self.stack = random.Random(seed), Record(), ExitStack()
        enter = self.stack.enter_context
        site = Site(folder)
        self.disk = enter(SmallDisk(site.data, 64)) if os.geteuid() == 0 else None
        self.site, self.clock = enter(site), WallClock(folder)
        keep = ("allow_anonymous true", "persistence true", f"persistence_location {folder}/")
        self.broker, self.postgres = enter(Mosquitto(folder, *keep)), enter(Postgres())
        self.links = [enter(Link(server.port)) for server in (self.broker, self.postgres)]
        self.subscriber, self.database = enter(Subscriber(self.broker.port)), self.postgres.new_database()
        self.cameras = {f"s{number:02}": enter(HttpCamera(fps=5)) for number in range(switches)}
        for name, camera in self.cameras.items():
            site.watch(camera.url, name, name)
            self.record.holds[name], self.record.sight[name] = [(time.monotonic(), "closed")], []
        site.write(
            invalid_after_s=INVALID_AFTER_S,
            storage={"evidence_mb": 20},
            mqtt={"url": f"mqtt://{HOST}:{self.links[0].port}"},
            database={"url": self.database.replace(str(self.postgres.port), str(self.links[1].port))},
        )
        self._mends = {}  # by fault: when, and how
        self._seen_at = 0

    def run(self, changes, faults):
        with self.stack:
            self._start()
            self._settle()
            length_s = changes / len(self.cameras) * sum(HOLD_S) / 2
            began, deck = time.monotonic(), []
            fault_at = sorted(began + self.rng.uniform(0, length_s) for _ in range(faults))
            change_at = {name: began + self.rng.uniform(0, HOLD_S[0]) for name in self.cameras}
            while changes > 0 or fault_at or self._mends:
                now = self._watch()
                for name in [name for name, at in change_at.items() if at <= now and changes > 0]:
                    camera = self.cameras[name]
                    camera.look = "open" if camera.look == "closed" else "closed"
                    self.record.holds[name].append((time.monotonic(), camera.look))
                    change_at[name], changes = now + self.rng.uniform(*HOLD_S), changes - 1
                for fault in [fault for fault, (at, _) in self._mends.items() if at <= now]:
                    self._mends.pop(fault)[1]()
                if fault_at and fault_at[0] <= now:
                    deck = deck or self.rng.sample(list(self._faults().items()), len(self._faults()))
                    if self._strike(*deck.pop(), now):
                        fault_at.pop(0)
                time.sleep(0.1)
            self._settle()
            return self._collect()

    def _start(self):
        self.site.start(wait=False, **self.clock.environment)

    def _faults(self):
        """By name: how it is caused, how it is mended, and its longest time."""
        camera, longest_s = self.rng.choice(list(self.cameras.values())), FAULT_S[1]
        other = sqlite3.connect(self.site.data / "history.db", isolation_level=None)
        step = self.rng.choice(["+3600", "-3600"])
        faults = {
            "daemon killed": (
                lambda: self.site.stop(signal.SIGKILL),
                self._start,
                self.rng.choice([1, 1, 1, 14]),
            ),
            "worker killed": (lambda: self.rng.choice(self.site.children("worker")).kill(), None, 0),
            "detector killed": (lambda: self.site.children("detector")[0].kill(), None, 0),
            "broker stopped": (self.broker.stop, self.broker.start, longest_s),
            "database stopped": (self.postgres.stop, self.postgres.start, longest_s),
            "broker link cut": (self.links[0].cut, self.links[0].mend, longest_s),
            "database link cut": (self.links[1].cut, self.links[1].mend, longest_s),
            "camera link cut": (camera.cut, camera.mend, 2 * longest_s),
            "history locked": (lambda: other.execute("BEGIN IMMEDIATE"), other.close, longest_s),
            "clock stepped": (lambda: self.clock.set(step), lambda: self.clock.set("+0"), longest_s),
        }
        return faults | ({"disk full": (self.disk.fill, self.disk.free, longest_s)} if self.disk else {})

    def _strike(self, name, fault, now):
        """False if it cannot happen now, as when there is no worker to kill."""
        cause, mend, longest_s = fault
        if name in self._mends or (self.site.process is None and "killed" in name):
            return False
        try:
            cause()
        except (IndexError, psutil.NoSuchProcess, sqlite3.OperationalError):
            return False
        self.record.faults[name] += 1
        if mend:
            self._mends[name] = (now + self.rng.uniform(FAULT_S[0], longest_s), mend)
        return True

    def _watch(self):
        """A switch can be seen while its camera is serving a worker, and the detector's process is there."""
        now, detector = time.monotonic(), self.site.process and self.site.children("detector")
        assert self.site.process is None or self.site.process.poll() is None, self.site.log
        for name, camera in self.cameras.items():
            if detector and now - camera.served_at < SERVED_WITHIN_S:
                spans = self.record.sight[name]
                if not spans or spans[-1][1] != self._seen_at:
                    spans.append([now, now])
                spans[-1][1] = now
        self._seen_at = now
        return now

    def _settle(self):
        def settled():
            self._watch()
            states = {name: self.subscriber.latest(f"/state/{name}") for name in self.cameras}
            return all(
                state.get("position") == self.cameras[name].look and state["quality"] != "invalid"
                for name, state in states.items()
            )

        with suppress(TimeoutError):  # the check then says what is wrong
            wait_for(settled, 60)

    def _collect(self):
        with suppress(TimeoutError):
            wait_for(lambda: self._watch() and not self._backlog(), 60)
        self.site.stop()
        record = self.record
        record.stored, record.log = self.site.rows("history"), self.site.log
        with suppress(TimeoutError):
            wait_for(lambda: len(self.subscriber.events()) >= len(record.stored), 10)
        record.messages = self.subscriber.messages
        with psycopg.connect(self.database) as connection:
            record.copied = [
                row[0] for row in connection.execute("SELECT payload FROM events ORDER BY number")
            ]
        return record

    def _backlog(self):
        return sum(value for series, value in self.site.metrics().items() if series[0] == "backlog_events")
