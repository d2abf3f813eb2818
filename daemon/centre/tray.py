"""Where messages wait between the connection's thread and the collector's."""

import threading

from paho.mqtt.client import MQTTMessage

from daemon.outputs.output import IDLE_S

MAX_MESSAGES, MAX_BYTES = 2500, 4_000_000
# A trickle is gathered for a moment. But a broker at its defaults sends 20 messages, and then waits.
TRICKLE, GATHER_S = 20, 0.05


class Tray:
    """When it is full it holds up the reading, since Mosquitto may send a whole backlog unacknowledged."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._messages: list[MQTTMessage] = []
        self._bytes = 0
        self._closed = False

    def put(self, message: MQTTMessage) -> None:
        with self._changed:
            while not self._closed and (len(self._messages) >= MAX_MESSAGES or self._bytes >= MAX_BYTES):
                self._changed.wait()
            self._messages.append(message)
            self._bytes += len(message.payload)
            if len(self._messages) in (1, TRICKLE):
                self._changed.notify()

    def take(self) -> list[MQTTMessage]:
        with self._changed:
            if self._changed.wait_for(lambda: self._messages, IDLE_S):
                self._changed.wait_for(lambda: len(self._messages) >= TRICKLE, GATHER_S)
            messages, self._messages, self._bytes = self._messages, [], 0
            self._changed.notify()
        return messages

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()
