"""What every output shares: a thread, a cursor in the journal, and tries until it gets through."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from daemon.backoff import Backoff
from storage.errors import StorageError
from storage.journal import Journal
from storage.records import Event, State

log = logging.getLogger(__name__)

BATCH = 200
IDLE_S = 0.5

# Takes events, and the current states once it has every event before them. Returns when the far end has them.
Deliver = Callable[[Sequence[Event], Sequence[State]], None]


class DeliveryError(Exception):
    """The far end did not take it. The message holds no password."""


class Output(ABC):
    def __init__(self, name: str, journal: Journal, *, from_start: bool) -> None:
        self.name = name
        self.journal = journal
        self.trouble: tuple[float, str] | None = None  # since when, and what
        self.delivering = False
        self.thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._stopping = threading.Event()
        journal.follow(name, from_start=from_start)

    def stop(self) -> None:
        """Its thread ends once it has delivered all, or at its next failure."""
        self._stopping.set()

    @abstractmethod
    def connect(self) -> AbstractContextManager[Deliver]:
        """A connection. It is left without an error only on a clean stop."""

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
        while True:
            stopping = self._stopping.is_set()
            last, states = self.journal.states()
            cursor = self.journal.cursor(self.name)
            numbered = [one for one in self.journal.after(cursor, BATCH) if one[0] <= last]
            done = len(numbered) < BATCH
            changed = [state for state in states if sent.get(state.switch) is not state] if done else []
            deliver([event for _, event in numbered], changed)
            sent |= {state.switch: state for state in changed}
            if numbered:
                self.journal.acknowledge(self.name, numbered[-1][0])
            if not self.delivering:
                log.info("%s: connected", self.name)
                self.trouble, self.delivering = None, True
                backoff.reset()
            if done and stopping:
                return
            if done:
                version = self.journal.wait(version, IDLE_S)
