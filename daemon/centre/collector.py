"""Moves the sites' messages from the broker into the history, and asks for what is missing."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime, timedelta
from math import inf

from paho.mqtt.client import MQTTMessage
from sqlalchemy import Engine

from daemon.centre import messages
from daemon.centre.tray import Tray
from daemon.config.centre import CentreSettings
from daemon.errors import InputError
from daemon.outputs.inbox import Complaints
from daemon.outputs.keeper import Keeper
from daemon.outputs.postgres import in_use
from daemon.outputs.session import Message, Session
from storage.collecting import Intake, Wants
from storage.database import migrate
from storage.records import stamp

BUSY_BATCH = 500
ASK_AGAIN_S = 3.0
TOPICS = ("event/#", "status", "answer/refill", "answer/states")


class Collector(Keeper):
    """After any failure it hangs up, and the broker sends again all that was not acknowledged."""

    def __init__(self, settings: CentreSettings, engine: Engine) -> None:
        super().__init__("collector")
        self.counts = Counter({"stored": 0, "repeated": 0, "refused": 0})
        self.turned_at = time.monotonic()
        self.busy = False  # with a backlog
        self._settings = settings
        self._sites = set(settings.centre.sites)
        self._engine = engine
        self._complaints = Complaints()
        self._asked: dict[str, tuple[object, float]] = {}  # by topic: for what, and when

    def work(self) -> None:
        tray, client_id = Tray(), f"bladewatch.centre.{self._settings.centre.name}"
        with in_use(self._engine):
            migrate(self._engine)
            session = Session(self._settings.mqtt, client_id, None, tray.put, lasting=True)
            with closing(session), closing(tray):
                session.subscribe({topic for site in self._sites or "+" for topic in _topics(site)})
                self._asked.clear()
                while not self._stopping.is_set():
                    batch = tray.take()
                    self.busy = len(batch) >= BUSY_BATCH
                    wants = self._store(batch, session)
                    session.acknowledge(batch)
                    session.mention([*self._questions(wants)])
                    self.succeed()
                    self.turned_at = time.monotonic()

    def _store(self, batch: Sequence[MQTTMessage], session: Session) -> Wants:
        now, steps = datetime.now(UTC), []
        for message in batch:
            try:
                steps.append(messages.read(message.topic, message.payload, now, retained=message.retain))
            except InputError as error:
                self._complaints.add(f"a message on {message.topic!r}", error)
        self.counts["refused"] = self._complaints.count
        if not (sites := {site for site, _ in steps}):
            return Wants({}, {})
        if self._sites and (others := sites - self._sites):  # the broker remembers an earlier `sites`
            session.unsubscribe(topic for site in ("+", *others) for topic in _topics(site))
        with self._engine.begin() as connection:
            intake = Intake(connection, sites, now)
            for _, step in steps:
                step(intake)
            wants = intake.finish(timedelta(seconds=self._settings.centre.silent_after_s))
        self.counts.update(stored=intake.stored, repeated=intake.repeats)
        return wants

    def _questions(self, wants: Wants) -> Iterator[Message]:
        for site, whole in () if self.busy else wants.states.items():  # the answer would queue, and go stale
            if self._may_ask(topic := f"bladewatch/{site}/command/states", whole):
                yield topic, {"asked_at": stamp(datetime.now(UTC)), "whole": whole}, False
        for site, gap in wants.refills.items():
            if self._may_ask(topic := f"bladewatch/{site}/command/refill", (gap.epoch, gap.first_seq)):
                yield topic, {"epoch": gap.epoch, "first_seq": gap.first_seq, "last_seq": gap.last_seq}, False

    def _may_ask(self, topic: str, what: object) -> bool:
        """A question that gets lost is asked again at the site's next heartbeat."""
        before, asked_at = self._asked.get(topic, (what, -inf))
        if due := what != before or time.monotonic() - asked_at >= ASK_AGAIN_S:
            self._asked[topic] = (what, time.monotonic())
        return due


def _topics(site: str) -> list[str]:
    return [f"bladewatch/{site}/{ending}" for ending in TOPICS]
