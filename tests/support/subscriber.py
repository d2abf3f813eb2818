"""An MQTT subscriber that remembers all it gets, and comes back after a lost connection."""

import json
import threading
import time
from dataclasses import dataclass
from uuid import uuid4

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support.servers import HOST
from tests.support.waiting import wait_for


@dataclass
class Message:
    topic: str
    payload: dict
    retained: bool
    at: float


class Subscriber:
    def __init__(self, port, prepare=None):
        self.messages = []
        self.client = client = Client(CallbackAPIVersion.VERSION2, uuid4().hex, clean_session=False)
        subscribed = threading.Event()
        client.on_connect = lambda *_: client.subscribe("bladewatch/#", qos=1)
        client.on_subscribe = lambda *_: subscribed.set()
        client.on_message = lambda _client, _data, m: self.messages.append(
            Message(m.topic, json.loads(m.payload or "{}"), bool(m.retain), time.monotonic())
        )
        client.reconnect_delay_set(0.1, 0.2)
        if prepare:
            prepare(client)
        client.connect(HOST, port)
        client.loop_start()
        assert subscribed.wait(10)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()

    def events(self, **fields):
        """Those with these fields, in order of arrival, repeats dropped."""
        once = {m.payload["id"]: m.payload for m in list(self.messages) if "/event/" in m.topic}
        return [event for event in once.values() if fields.items() <= event.items()]

    def positions(self, switch="021"):
        return [event["position"] for event in self.events(kind="position", switch=switch)]

    def latest(self, ending):
        return next((m.payload for m in reversed(self.messages) if m.topic.endswith(ending)), {})

    def wait_state(self, switch="021", timeout_s=30, **fields):
        def state():
            return self.latest(f"/state/{switch}")

        wait_for(lambda: fields.items() <= state().items(), timeout_s, lambda: f"{state()} is not {fields}")
        return state()

    def wait_event(self, timeout_s=30, **fields):
        return wait_for(lambda: self.events(**fields), timeout_s, lambda: f"no {fields} in {self.events()}")[
            -1
        ]
