"""The real centre, and sites that have a real journal and real outputs but no cameras."""

import signal
import sqlite3
import subprocess
from contextlib import closing
from datetime import UTC, datetime, timedelta

import psycopg

from daemon.config.links import Mqtt
from daemon.config.values import Origin
from daemon.outputs.mqtt import MqttOutput
from storage import writing
from storage.journal import Journal
from storage.records import Draft
from tests.support.servers import listening
from tests.support.site import Site
from tests.support.waiting import wait_for


def table(model, folder=None, **keys):
    """One table of the settings."""
    return model.model_validate(keys, context=Origin(folder, True))


def change(switch, position, quality="good", kind="position", time=None, **more):
    time = time or datetime.now(UTC)
    details = {"switch": switch, "position": position, "quality": quality, "reason": None, "since": time}
    return Draft(kind, time, details | {"valid_until": time + timedelta(hours=1), "verified": False} | more)


def alarm(name, subject, active=True, **more):
    now = datetime.now(UTC)
    details = {
        "action": "raised" if active else "cleared",
        "alarm": name,
        "subject": subject,
        "priority": "high",
    }
    standing = {
        "active": active,
        "acknowledged": False,
        "raised_at": now,
        "detail": None,
        "shelved_until": None,
    }
    return Draft("alarm", now, details | standing | more)


class Outpost:
    def __init__(self, folder, name, url=None, **mqtt):
        (folder := folder / name).mkdir(exist_ok=True)
        self.journal = Journal(folder / "history.db", name)
        self.journal.thread.start()
        self.outputs = []
        self.ids = []
        if url:
            self.run(MqttOutput(table(Mqtt, folder.parent, url=url, **mqtt), self.journal, lambda _: None))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for output in self.outputs:
            output.stop()
        for output in self.outputs:
            output.thread.join()
        self.journal.close()

    def run(self, output):
        self.outputs.append(output)
        output.thread.start()
        return output

    def record(self, *drafts):
        self.ids += [draft.id for draft in drafts]
        changes = (one.numbered("", "", 0) for one in drafts if one.kind in ("position", "quality"))
        self.journal.record(drafts, [writing.state_after(event) for event in changes])
        self.journal.flush(30)

    def show(self, switch, position, quality="good", **more):
        self.record(change(switch, position, quality, **more))

    def wait_sent(self):
        wait_for(lambda: not any(self.journal.backlog(output.name) for output in self.outputs))


class Centre(Site):
    def __init__(self, folder, **settings):
        super().__init__(folder)
        del self.settings["site"]
        self.write(**settings)

    def start(self, wait=True):
        with (self.folder / "log").open("a") as log:
            command = [*self.command, "centre", "--config", self.config]
            self.process = subprocess.Popen(command, stderr=log, cwd=self.folder)
        if wait:
            wait_for(lambda: listening(self.port) or self.process.poll() is not None, 60)
            assert self.process.poll() is None, self.log
            wait_for(lambda: self.health()["status"] == "ok", explain=lambda: self.log)
        return self

    def kill(self):
        self.stop(signal.SIGKILL)

    def sql(self, query):
        database = self.settings.get("database")
        connect = psycopg.connect(database["url"]) if database else sqlite3.connect(self.data / "history.db")
        with closing(connect) as connection:
            return connection.execute(query).fetchall()

    def ids(self, site):
        return [row[0] for row in self.sql(f"SELECT id FROM events WHERE site = '{site}' ORDER BY number")]

    def states(self):
        rows = self.sql("SELECT site, switch, position, quality, reason FROM switch_state")
        return {row[:2]: row[2:] for row in rows}

    def wait_state(self, site, switch, *state):
        wait_for(
            lambda: self.states().get((site, switch)) == state, 45, lambda: f"{self.states()}\n{self.log}"
        )
