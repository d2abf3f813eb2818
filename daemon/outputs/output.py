"""What every output shares: a cursor in the journal, and the sending of all that lies after it."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass

from daemon.outputs.keeper import Keeper
from storage.journal import Journal
from storage.records import Event, Snapshot, State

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


class Output(Keeper):
    def __init__(self, name: str, journal: Journal, *, from_start: bool, owed: bool = True) -> None:
        super().__init__(name)
        self.journal = journal
        journal.follow(name, from_start=from_start, owed=owed)

    @abstractmethod
    def connect(self) -> AbstractContextManager[Deliver]:
        """A connection. It is left without an error only on a clean stop."""

    def delivered(self, number: int) -> None:
        """`deliver` has returned, which for most outputs means that the far end has the events."""
        self.journal.acknowledge(self.name, number)

    def work(self) -> None:
        with self.connect() as deliver:
            self._pump(deliver)

    def _pump(self, deliver: Deliver) -> None:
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
            self.succeed()
            if done and stopping:
                return
            if done:
                version = self.journal.wait(version, IDLE_S)
