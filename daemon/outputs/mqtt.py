"""Publishes the events, the retained states and temperatures, and the site's status."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from math import inf

from daemon.config.links import Mqtt
from daemon.outputs.answers import Answers, heartbeat
from daemon.outputs.inbox import Inbox
from daemon.outputs.output import Deliver, Delivery, Output
from daemon.outputs.session import OFFLINE, Message, Session
from storage.journal import Journal
from storage.records import Event, Snapshot, State, Temperature, payload, subject_of

HEARTBEAT_S = 10


class MqttOutput(Output):
    def __init__(self, settings: Mqtt, journal: Journal, on_published: Callable[[Event], None]) -> None:
        super().__init__("mqtt", journal, from_start=False)
        self.inbox = Inbox()
        self._settings = settings
        self._on_published = on_published
        self._root = f"bladewatch/{journal.site}"
        self._answers = Answers(journal, self.inbox)
        self._beat = (-inf, False)  # when the last heartbeat went, and whether the site had caught up
        self._temperatures: dict[str, Temperature | None] = {}  # by topic, as the broker has them

    @contextmanager
    def connect(self) -> Iterator[Deliver]:
        status = f"{self._root}/status"
        session = Session(self._settings, f"bladewatch-{self.journal.site}", status, self.inbox.take)
        self._beat = (-inf, False)
        self._temperatures = dict.fromkeys(self._temperatures)
        with closing(session):
            yield partial(self._deliver, session)
            session.publish([(status, OFFLINE, True)])

    def _deliver(self, session: Session, delivery: Delivery) -> None:
        session.subscribe(self.inbox.topics())
        snapshot = delivery.snapshot
        messages: list[Message] = [
            (f"bladewatch/{event['site']}/event/{event['kind']}/{subject_of(event)}", event, False)
            for event in delivery.events
        ]
        messages += [self._retained(f"{self._root}/state/{s.switch}", s) for s in delivery.changed]
        if snapshot:
            messages += [*self._changed_temperatures(snapshot.temperatures), *self._answers.due(snapshot)]
        session.publish([*messages, *self._heartbeat(snapshot)])
        for event in delivery.events:
            self._on_published(event)

    def _heartbeat(self, snapshot: Snapshot | None) -> Iterator[Message]:
        beat_at, caught_up = self._beat
        if time.monotonic() - beat_at >= HEARTBEAT_S or (snapshot and not caught_up):
            self._beat = (time.monotonic(), snapshot is not None)
            yield f"{self._root}/status", heartbeat(snapshot), True

    def _changed_temperatures(self, temperatures: Sequence[Temperature]) -> Iterator[Message]:
        sent = self._temperatures
        current = {f"{self._root}/temperature/{one.part}/{one.phase}": one for one in temperatures}
        self._temperatures = dict(current)
        yield from ((topic, None, True) for topic in sent.keys() - current.keys())
        yield from (
            self._retained(topic, one) for topic, one in current.items() if sent.get(topic) is not one
        )

    def _retained(self, topic: str, record: State | Temperature) -> Message:
        return topic, {"site": self.journal.site, **payload(record)}, True
