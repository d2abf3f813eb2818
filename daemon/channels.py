"""Messages between the daemon's processes.

ZeroMQ delivers a message whole or not at all, and shares no lock, so a process that is killed or
stopped in mid-send harms no other. The sockets lie in a folder that only this user can enter.
"""

import pickle
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from math import ceil
from pathlib import Path
from typing import Any

import zmq

MAX_AT_ONCE = 500
RECONNECT_MS = 50


@dataclass(frozen=True, slots=True)
class Channels:
    folder: Path

    @property
    def supervisor(self) -> str:
        return f"ipc://{self.folder}/supervisor"

    @property
    def detector(self) -> str:
        return f"ipc://{self.folder}/detector"


def _socket(kind: int) -> zmq.Socket[bytes]:
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(kind)
    socket.linger = 0
    return socket


def _ready(socket: zmq.Socket[bytes], timeout_s: float) -> bool:
    return bool(socket.poll(ceil(1000 * max(timeout_s, 0))))


class Hub:
    """The end that many links connect to."""

    def __init__(self, address: str) -> None:
        self._socket = _socket(zmq.ROUTER)
        self._socket.bind(address)

    def receive(self, timeout_s: float) -> Iterator[tuple[bytes, Any]]:
        """Waits for a first message, then gives those that are there, each with its sender."""
        for number in range(MAX_AT_ONCE):
            if not _ready(self._socket, 0 if number else timeout_s):
                return
            sender, data = self._socket.recv_multipart()
            yield sender, pickle.loads(data)

    def send(self, receiver: bytes, message: object) -> None:
        """Never waits. A message to a link that is gone is dropped."""
        self._socket.send_multipart([receiver, pickle.dumps(message, pickle.HIGHEST_PROTOCOL)])


class Link:
    def __init__(self, address: str, identity: bytes | None = None, queue: int = 1000) -> None:
        self._socket = _socket(zmq.DEALER)
        self._socket.sndhwm = queue
        self._socket.reconnect_ivl = RECONNECT_MS
        if identity:
            self._socket.routing_id = identity
        self._socket.connect(address)

    def receive(self, timeout_s: float) -> Any:
        """The next message, or None."""
        return self._socket.recv_pyobj() if _ready(self._socket, timeout_s) else None

    def send(self, message: object) -> None:
        """Never waits. Once the queue to a hub that takes nothing is full, messages are dropped."""
        with suppress(zmq.Again):
            self._socket.send_pyobj(message, zmq.NOBLOCK, pickle.HIGHEST_PROTOCOL)
