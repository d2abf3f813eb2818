"""What every output shares: a thread, a cursor in the journal, and tries until it gets through."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from daemon.backoff import Backoff
from storage.errors import StorageError
from storage.journal import Journal
from storage.records import Event, Snapshot, State

log = logging.getLogger(__name__)

BATCH = 200
IDLE_S = 0.5


@dataclass(frozen=True, slots=True)
class Delivery:
    """The next events, and how the site stands once the far end has every event before that."""

    events: Sequence[Event]
    number: int  # of the last of them, or of the last before
    snapshot: Snapshot | None
    changed: Sequence[State]  # those of the snapshot's states that this connection has not had


Deliver = Callable[[Delivery], None]


class DeliveryError(Exception):
    """The far end did not take it. The message holds no password."""


class Output(ABC):
    def __init__(self, name: str, journal: Journal, *, from_start: bool, owed: bool = True) -> None:
        self.name = name
        self.journal = journal
        self.trouble: tuple[float, str] | None = None  # since when, and what
        self.delivering = False
        self.thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._stopping = threading.Event()
        journal.follow(name, from_start=from_start, owed=owed)

    def stop(self) -> None:
        """Its thread ends once it has delivered all, or at its next failure."""
        self._stopping.set()

    @abstractmethod
    def connect(self) -> AbstractContextManager[Deliver]:
        """A connection. It is left without an error only on a clean stop."""

    def delivered(self, number: int) -> None:
        """`deliver` has returned, which for most outputs means that the far end has the events."""
        self.journal.acknowledge(self.name, number)

    def _run(self) -> None:
        backoff = Backoff(0.25, 3)
        while not self._stopping.is_set():
            try:
                with self.connect() as deliver:
                    self._pump(deliver, backoff)
            except (DeliveryError, StorageError) as error:
                since, told = self.trouble or (time.monotonic(), None)
                if str(error) != told:
                    log.warning("%s: %s. Events wait in the history", self.name, error)
                self.trouble, self.delivering = (since, str(error)), False
                self._stopping.wait(backoff.next())

    def _pump(self, deliver: Deliver, backoff: Backoff) -> None:
        version = -1
        sent: dict[str, State] = {}
        cursor = self.journal.cursor(self.name)
        while True:
            stopping = self._stopping.is_set()
            snapshot = self.journal.snapshot()
            numbered = [one for one in self.journal.after(cursor, BATCH) if one[0] <= snapshot.number]
            cursor = numbered[-1][0] if numbered else cursor
            done = len(numbered) < BATCH
            changed = [one for one in snapshot.states if sent.get(one.switch) is not one] if done else []
            deliver(Delivery([event for _, event in numbered], cursor, snapshot if done else None, changed))
            sent |= {state.switch: state for state in changed}
            if numbered:
                self.delivered(cursor)
            if not self.delivering:
                log.info("%s: connected", self.name)
                self.trouble, self.delivering = None, True
                backoff.reset()
            if done and stopping:
                return
            if done:
                version = self.journal.wait(version, IDLE_S)
