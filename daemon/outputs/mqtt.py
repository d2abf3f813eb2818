"""Publishes the events, the retained states and the site's status."""

import json
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from math import inf
from urllib.parse import urlsplit

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from daemon.config.links import Mqtt
from daemon.outputs.output import BATCH, Deliver, DeliveryError, Output
from storage.journal import Journal
from storage.records import Event, State, stamp

KEEPALIVE_S = 10
HEARTBEAT_S = 10
ANSWER_S = 15
OFFLINE = {"online": False}

Message = tuple[str, Mapping[str, object], bool]  # topic, payload, retain


class Session:
    """One connection. It is never reused, as paho would send its own stale queue again on a new one."""

    def __init__(self, settings: Mqtt, client_id: str, will_topic: str | None = None) -> None:
        self._changed = threading.Condition()
        self._connected = False
        self._failure: str | None = None
        self._acknowledged = self._published = 0
        self._client = client = Client(CallbackAPIVersion.VERSION2, client_id, reconnect_on_failure=False)
        client.max_inflight_messages = BATCH
        client.on_connect = lambda _client, _data, _flags, code, _properties: self._answered(
            f"the broker refused the connection: {code}" if code.is_failure else None
        )
        client.on_disconnect = lambda *_: self._answered("the connection was lost")
        client.on_publish = lambda *_: self._count()
        client.username_pw_set(*settings.login(settings.url))
        if will_topic:
            client.will_set(will_topic, json.dumps(OFFLINE), qos=1, retain=True)
        url = urlsplit(settings.url.get_secret_value())
        try:
            if url.scheme == "mqtts":
                client.tls_set_context(tls_context(settings))
            client.connect(
                url.hostname or "", url.port or (8883 if url.scheme == "mqtts" else 1883), KEEPALIVE_S
            )
        except (OSError, UnicodeError) as error:
            raise DeliveryError(f"cannot reach the broker: {error}") from None
        client.loop_start()
        self._wait(lambda: self._connected)

    def publish(self, messages: Sequence[Message]) -> None:
        """Returns once the broker has acknowledged them all."""
        self._published += len(messages)
        for topic, payload, retain in messages:
            self._client.publish(topic, json.dumps(payload, ensure_ascii=False), qos=1, retain=retain)
        self._wait(lambda: self._acknowledged >= self._published)

    def close(self) -> None:
        self._client.disconnect()
        self._client.loop_stop()

    def _wait(self, done: Callable[[], bool]) -> None:
        with self._changed:
            while not (done() or self._failure):
                if not self._changed.wait(ANSWER_S):
                    self._failure = "the broker does not answer"
        if self._failure:
            # Hang up without a DISCONNECT, so that the broker sends the will.
            if isinstance(connection := self._client.socket(), socket.socket):
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
            self._client.loop_stop()
            raise DeliveryError(self._failure)

    def _answered(self, failure: str | None) -> None:
        with self._changed:
            self._connected, self._failure = failure is None, self._failure or failure
            self._changed.notify()

    def _count(self) -> None:
        with self._changed:
            self._acknowledged += 1
            self._changed.notify()


def tls_context(settings: Mqtt) -> ssl.SSLContext:
    context = ssl.create_default_context(cafile=settings.ca_file)
    if settings.cert_file:
        context.load_cert_chain(settings.cert_file, settings.key_file, password="")
    return context


class MqttOutput(Output):
    def __init__(self, settings: Mqtt, journal: Journal, on_published: Callable[[Event], None]) -> None:
        super().__init__("mqtt", journal, from_start=False)
        self._settings = settings
        self._on_published = on_published
        self._root = f"bladewatch/{journal.site}"
        self._beat_at = -inf

    @contextmanager
    def connect(self) -> Iterator[Deliver]:
        status = f"{self._root}/status"
        session = Session(self._settings, f"bladewatch-{self.journal.site}", status)
        self._beat_at = -inf
        with closing(session):
            yield partial(self._deliver, session)
            session.publish([(status, OFFLINE, True)])

    def _deliver(self, session: Session, events: Sequence[Event], states: Sequence[State]) -> None:
        messages: list[Message] = []
        if time.monotonic() - self._beat_at >= HEARTBEAT_S:
            self._beat_at = time.monotonic()
            messages.append(
                (f"{self._root}/status", {"online": True, "time": stamp(datetime.now(UTC))}, True)
            )
        for event in events:
            subject = event["subject" if event["kind"] == "alarm" else "switch"]
            messages.append((f"bladewatch/{event['site']}/event/{event['kind']}/{subject}", event, False))
        messages += [
            (f"{self._root}/state/{s.switch}", {"site": self.journal.site, **s.payload()}, True)
            for s in states
        ]
        session.publish(messages)
        for event in events:
            self._on_published(event)
