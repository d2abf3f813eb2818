"""One connection to an MQTT broker."""

import json
import socket
import ssl
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from urllib.parse import urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion

from daemon.config.links import Mqtt
from daemon.outputs.keeper import DeliveryError
from daemon.outputs.output import BATCH

KEEPALIVE_S = 10
ANSWER_S = 15
OFFLINE = {"online": False}

Message = tuple[str, Mapping[str, object] | None, bool]  # topic, payload, retain


class Session:
    """It is never reused, as paho would send its own stale queue again on a new connection."""

    def __init__(
        self,
        settings: Mqtt,
        client_id: str,
        will_topic: str | None = None,
        on_message: Callable[[MQTTMessage], None] = lambda _: None,
        *,
        lasting: bool = False,
    ) -> None:
        """For a `lasting` one the broker keeps each message, through outages too, until `acknowledge`."""
        self.topics: set[str] = set()
        self._changed = threading.Condition()
        self._connected = False
        self._failure: str | None = None
        self._acknowledged = self._published = 0
        self._client = client = Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            not lasting,
            reconnect_on_failure=False,
            manual_ack=lasting,
        )
        client.max_inflight_messages = BATCH
        client.on_connect = lambda _client, _data, _flags, code, _properties: self._answered(
            f"the broker refused the connection: {code}" if code.is_failure else None
        )
        client.on_disconnect = lambda *_: self._answered("the connection was lost")
        client.on_publish = lambda *_: self._count()
        client.on_message = lambda _client, _data, message: on_message(message)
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
        if isinstance(connection := client.socket(), socket.socket):
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        client.loop_start()
        self._wait(lambda: self._connected)

    def publish(self, messages: Sequence[Message]) -> None:
        """Returns once the broker has acknowledged them all."""
        self._published += len(messages)
        for topic, payload, retain in messages:
            text = "" if payload is None else json.dumps(payload, ensure_ascii=False)
            self._client.publish(topic, text, qos=1, retain=retain)
        self._wait(lambda: self._acknowledged >= self._published)

    def mention(self, messages: Sequence[Message]) -> None:
        """At QoS 0, without waiting. Raises if the connection has been lost."""
        self._published += len(messages)  # paho counts one as published once it is written
        for topic, payload, retain in messages:
            self._client.publish(topic, json.dumps(payload), retain=retain)
        self._wait(lambda: True)

    def subscribe(self, topics: set[str]) -> None:
        """From now on to just these."""
        if new := topics - self.topics:
            self._client.subscribe([(topic, 1) for topic in new])
        self.unsubscribe(self.topics - topics)
        self.topics = topics

    def unsubscribe(self, topics: Iterable[str]) -> None:
        if topics := list(topics):
            self._client.unsubscribe(topics)

    def acknowledge(self, messages: Iterable[MQTTMessage]) -> None:
        for message in messages:
            self._client.ack(message.mid, message.qos)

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
