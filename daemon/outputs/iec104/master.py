"""What one master, or one redundant group of them, is sent."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import partial
from queue import Empty, SimpleQueue

from hat.drivers import iec104
from hat.drivers.iec104.encoder import Encoder

from daemon.config.iec104 import Iec104
from daemon.outputs.iec104.link import Link
from daemon.outputs.iec104.requests import Cause, mirrored, originator
from daemon.outputs.iec104.values import Points, Value, differs
from daemon.outputs.keeper import DeliveryError
from daemon.outputs.output import IDLE_S, Deliver, Delivery, Output
from storage.journal import Journal
from storage.records import Event, Snapshot


class Master(Output):
    """It has a cursor of its own, which moves when the master acknowledges."""

    def __init__(self, name: str, settings: Iec104, journal: Journal) -> None:
        super().__init__(name, journal, from_start=False)
        self._settings = settings
        self._points = Points(settings)
        self._encoder = Encoder()
        self._started: SimpleQueue[Link] = SimpleQueue()
        self._newest: Link | None = None
        self._link: Link | None = None
        self._shown: dict[int, iec104.Data] = {}  # as last sent on this link

    def start(self, link: Link) -> None:
        """Of a group's connections, the one that started last gets the data."""
        if self._newest:
            self._newest.stopped = True
        self._newest = link
        self._started.put(link)

    @contextmanager
    def connect(self) -> Iterator[Deliver]:
        self.trouble = (self.trouble[0] if self.trouble else time.monotonic(), "it is not connected")
        while not (self._link and self._link.alive):
            if self._stopping.is_set():
                raise DeliveryError(self.trouble[1])
            with suppress(Empty):
                self._link = self._started.get(timeout=IDLE_S)
        self._shown = {}
        yield partial(self._deliver, self._link)

    def delivered(self, number: int) -> None:
        assert self._link
        self._link.when_acknowledged(partial(self._acknowledge, number))

    def _acknowledge(self, number: int) -> None:
        self.journal.acknowledge(self.name, max(number, self.journal.cursor(self.name)))

    def _deliver(self, link: Link, delivery: Delivery) -> None:
        asdus = [asdu for event in delivery.events for asdu in self._of_event(event)]
        if delivery.snapshot:  # so an interrogation's answer is never followed by older events
            asdus += self._of_snapshot(delivery.snapshot, link)
        link.send(asdus)

    def _of_event(self, event: Event) -> Iterator[bytes]:
        tag = self._points.time_tag(
            datetime.fromisoformat(event["time"]), trusted=event.get("clock_trusted", True)
        )
        if event["kind"] == "test":
            for value in [*self._points.of_test(event, self._shown)]:
                yield self._asdu(value, tag, is_test=True)
        for address, data in self._points.of_event(event):
            if differs(data, self._shown.get(address)):
                yield self._asdu((address, data), tag)

    def _of_snapshot(self, snapshot: Snapshot, link: Link) -> Iterator[bytes]:
        """What has changed with no event of its own, and the answers to interrogations."""
        now = datetime.now(UTC)
        values, tag = [*self._points.of_snapshot(snapshot, now)], self._points.time_tag(now)
        for address, data in values:
            if differs(data, self._shown.setdefault(address, data)):
                yield self._asdu((address, data), tag)
        while link.interrogations:
            request = link.interrogations.popleft()
            for value in values:
                yield self._asdu(value, tag if self._settings.tagged_interrogation else None, request=request)
            yield mirrored(request, Cause.TERMINATION)

    def _asdu(
        self, value: Value, tag: iec104.Time | None, *, is_test: bool = False, request: bytes | None = None
    ) -> bytes:
        address, data = value
        self._shown[address] = data
        cause = iec104.DataResCause.INTERROGATED_STATION if request else iec104.DataResCause.SPONTANEOUS
        asker = originator(request) if request else 0
        message = iec104.DataMsg(is_test, asker, self._settings.common_address, address, data, tag, cause)
        [asdu] = self._encoder.encode([message])
        return bytes(asdu)
