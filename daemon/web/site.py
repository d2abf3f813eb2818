"""A site's daemon as a station. What is live comes from the supervisor, so it holds on a full disk."""

import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from prometheus_client import generate_latest
from sqlalchemy import Connection

from daemon.alarms.kinds import OF_CAMERAS, Alarm
from daemon.clock import Moment
from daemon.service.supervisor import Supervisor
from daemon.web.station import Health, SiteStatus, Station
from storage.browsing import Numbered
from storage.database import open_sqlite
from storage.records import State

# These are about the yard, and not about its monitoring.
NO_FAULT = (
    Alarm.OUT_OF_SERVICE,
    Alarm.POLE_DISCREPANCY,
    Alarm.TRAVEL_TIMEOUT,
    Alarm.CHATTER,
    Alarm.CONTACT_MISMATCH,
    Alarm.HOT_SPOT,
)


class SiteStation(Station):
    site: str

    def __init__(self, supervisor: Supervisor) -> None:
        settings = supervisor.config.settings
        super().__init__(settings.http, settings.data_dir, settings.site)
        self.supervisor = supervisor
        # Its own connections, so that no number of readers can keep the journal waiting for one.
        self._engine = open_sqlite(settings.history_file, read_only=True)
        self._set_aside = supervisor.journal.set_aside
        self._scraping = threading.Lock()

    def connect(self) -> Connection:
        if self._set_aside != (aside := self.supervisor.journal.set_aside):  # the file is a new one
            self._set_aside = aside
            self._engine.dispose()
        return self._engine.connect()

    def sites(self) -> list[SiteStatus]:
        return [SiteStatus(self.site, self.supervisor.making_progress(), datetime.now(UTC))]

    def states(self, site: str) -> list[State]:
        with self.supervisor.lock:
            return self.supervisor.yard.states(Moment.present())

    def details(self, site: str) -> dict[str, Mapping[str, object]]:
        supervisor, parts = self.supervisor, defaultdict(list)
        for thermal in supervisor.config.settings.thermal.values():
            for name, part in thermal.parts.items():
                parts[part.switch].append(name)
        with supervisor.lock:
            contacts = {one["switch"]: one for one in supervisor.desk.contacts.describe(Moment.present())}
            plans = {name: bay.plan for name, bay in supervisor.yard.bays.items()}
        return {
            name: {
                "kind": "earthing" if plan[0].earthing else "disconnector",
                "cameras": list(dict.fromkeys(pole.camera for pole in plan)),
                "provisional": plan[0].provisional,
                "contact": contacts.get(name),
                "parts": parts[name],
            }
            for name, plan in plans.items()
        }

    def alarms(self, site: str | None) -> list[Mapping[str, Any]]:
        with self.supervisor.lock:
            listed = self.supervisor.desk.board.listed()
        return [{"site": self.site, **asdict(one)} for one in listed]

    def cameras(self) -> list[Mapping[str, object]]:
        """A frozen or covered camera still sends pictures, so there its alarm gives the trouble."""
        supervisor, now = self.supervisor, time.monotonic()
        with supervisor.lock:
            alarmed = {
                one.subject: one.detail if one.alarm is Alarm.CAMERA_LOST else one.alarm
                for one in supervisor.desk.board.listed()
                if one.active and one.alarm in OF_CAMERAS
            }
            return [
                {
                    "camera": name,
                    "trouble": post.trouble or alarmed.get(name),
                    "detail": post.trouble and post.detail,
                    "frame_age_s": post.frame_at and round(now - post.frame_at, 1),
                    "thermal": name in supervisor.config.settings.thermal,
                }
                for name, post in supervisor.crew.posts.items()
            ]

    def last_number(self) -> int:
        return self.supervisor.journal.states()[0]

    def events_after(self, site: str, number: int, most: int) -> tuple[list[Numbered], int]:
        found = self.supervisor.journal.after(number, most)
        return found, found[-1][0] if found else number

    def health(self) -> Health:
        if not self.supervisor.making_progress():
            return Health("stuck", [])
        with self.supervisor.lock:
            active = [key for key in self.supervisor.desk.board.active() if key[0] not in NO_FAULT]
        problems = [{"alarm": alarm, "subject": subject} for alarm, subject in active]
        return Health("degraded" if problems else "ok", problems)

    def metrics(self) -> bytes:
        supervisor, journal = self.supervisor, self.supervisor.journal
        backlogs = {output.name: journal.backlog(output.name) for output in supervisor.outputs}
        with self._scraping:
            with supervisor.lock:
                moment = Moment.present()
                active = [alarm.priority for alarm, _ in supervisor.desk.board.active()]
                states = supervisor.yard.states(moment)
                supervisor.metrics.set_gauges(
                    states, active, backlogs | {"sqlite": journal.unsaved}, moment.now
                )
            supervisor.metrics.set_temperatures(journal.temperatures())
            return generate_latest(supervisor.metrics.registry)
