"""Numbers the events, stores them, and holds them for each output until it has delivered them."""

import logging
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from storage import history, writing
from storage.database import describe, is_damage, migrate
from storage.errors import StorageError
from storage.opening import new_epoch, open_history, set_aside_damaged
from storage.records import Draft, Event, Snapshot, State, Temperature
from storage.reserve import Reserve

log = logging.getLogger(__name__)

RETRY_S = 1.0
MAX_UNSAVED_TEMPERATURES = 10_000
# SQLite removes its side files on closing, and cannot even read without room for them. This holds that room.
BALLAST_BYTES = 1_000_000


class Journal:
    """Any thread may call it, and none waits for the disk: a thread of its own does the writing.

    An event is released to the outputs once it is in the database or, failing that, in the reserve.
    If neither takes it, it is released under a new epoch, so that no crash can lead to a `seq` being
    used twice.
    """

    def __init__(self, path: Path, site: str) -> None:
        self._ballast = path.with_suffix(".ballast")
        try:
            self._ballast.unlink(missing_ok=True)
            self._reserve = Reserve(path.with_suffix(".reserve"))
        except OSError as error:
            raise StorageError(
                f"{path.parent}: {error.strerror}; check the disk and its permissions"
            ) from None
        self.site = site
        self.opened = open_history(path, site, self._reserve)
        self.set_aside = self.opened.set_aside
        self._path = path
        self._damaged = False
        self.written_at = time.monotonic()  # the writer's last sign of life
        self.trouble: str | None = None  # why the database takes nothing
        self.max_events: int | None = None
        self._epoch, self._seq = self.opened.epoch, self.opened.seq
        self._volatile = False  # some released events are only in memory
        self._changed = threading.Condition()  # guards all below
        self._stored = self.opened.number
        self._unsaved = list(self.opened.unsaved)  # released, and numbered on from `_stored`
        self._drafts: list[Draft] = []
        self._next_states: dict[str, State] = {}
        self._states: dict[str, State] = {}
        self._head = (self._epoch, self._seq)  # of the last released event
        self._alarms = {(row["alarm"], row["subject"]): row for row in self.opened.alarms}
        self._temperatures: Sequence[Temperature] = ()
        self._kept_temperatures: list[Temperature] = []
        self._cursors: dict[str, int] = {}
        self._owed: set[str] = set()
        self._version = 0
        self._dirty = self._closing = False
        self.thread = threading.Thread(target=self._write_for_ever, name="journal", daemon=True)

    def record(self, drafts: Sequence[Draft], states: Iterable[State] = ()) -> None:
        with self._changed:
            self._drafts += drafts
            self._next_states |= {state.switch: state for state in states}
            self._dirty = True
            self._changed.notify_all()

    def record_temperatures(self, current: Sequence[Temperature], kept: Sequence[Temperature]) -> None:
        """`current` is every point of the site, for the outputs. `kept` goes to the history."""
        with self._changed:
            self._temperatures = current
            if kept and len(self._kept_temperatures) < MAX_UNSAVED_TEMPERATURES:
                self._kept_temperatures += kept
                self._dirty = True
        self.nudge()

    def temperatures(self) -> Sequence[Temperature]:
        return self._temperatures

    def nudge(self) -> None:
        """Ends every `wait`."""
        with self._changed:
            self._version += 1
            self._changed.notify_all()

    def follow(self, output: str, *, from_start: bool, owed: bool = True) -> None:
        """Names an output. A new one gets the whole history, or only what happens from now on.

        Events that an output is `owed` are kept for it, whatever `max_events` says.
        """
        if owed:
            self._owed.add(output)
        self._cursors[output] = self.opened.cursors.get(output, 0 if from_start else self._stored)

    def cursor(self, output: str) -> int:
        return self._cursors[output]

    def acknowledge(self, output: str, number: int) -> None:
        with self._changed:
            self._cursors[output] = number
            self._dirty = True
            self._changed.notify_all()

    def backlog(self, output: str) -> int:
        with self._changed:
            return self._stored + len(self._unsaved) - self._cursors[output]

    @property
    def unsaved(self) -> int:
        return len(self._unsaved)

    def after(self, number: int, most: int) -> list[tuple[int, Event]]:
        """The next released events, with their numbers."""
        with self._changed:
            if (skip := number - self._stored) >= 0:
                return list(enumerate(self._unsaved[skip : skip + most], number + 1))
        with self.reading() as connection:
            stored = history.events_after(connection, number, most)
        # Nothing there means that they went with a damaged file. The next event's number passes them.
        return stored or self.after(self._stored, most)

    def of_epoch(self, epoch: str, first_seq: int, last_seq: int, most: int) -> list[Event]:
        """The first released events in that range."""
        with self._changed:  # before the database, to which they may move meanwhile
            found = [e for e in self._unsaved if e["epoch"] == epoch and first_seq <= e["seq"] <= last_seq]
        with self.reading() as connection:
            found += history.events_of_epoch(connection, self.site, epoch, first_seq, last_seq, most)
        by_seq = {event["seq"]: event for event in found}
        return [by_seq[seq] for seq in sorted(by_seq)[:most]]

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self.opened.engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            self._damaged |= is_damage(error)
            raise StorageError(f"the history cannot be read: {describe(error)}") from None

    def states(self) -> tuple[int, list[State]]:
        """The number of the last released event, and the states that go with it."""
        with self._changed:
            return self._stored + len(self._unsaved), list(self._states.values())

    def snapshot(self) -> Snapshot:
        with self._changed:
            number, states = self.states()
            return Snapshot(number, *self._head, states, [*self._alarms.values()], self._temperatures)

    def wait(self, version: int, timeout_s: float) -> int:
        """Waits until something has been released since `version`, and returns the new version."""
        with self._changed:
            self._changed.wait_for(lambda: self._version != version, timeout_s)
            return self._version

    def flush(self, timeout_s: float) -> None:
        """Waits until all that was recorded has been released."""
        with self._changed:
            self._changed.wait_for(lambda: not self._drafts and not self._next_states, timeout_s)

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify_all()
        self.thread.join()
        self.opened.engine.dispose()
        self._reserve.close()
        with suppress(OSError):
            self._ballast.write_bytes(bytes(BALLAST_BYTES))

    def _write_for_ever(self) -> None:
        closing = False
        while not closing:
            with self._changed:
                self._changed.wait_for(
                    lambda: self._dirty or self._closing, RETRY_S if self.trouble else None
                )
                self._dirty, closing = False, self._closing
                drafts, states, cursors = list(self._drafts), dict(self._next_states), dict(self._cursors)
            self._write(drafts, states, cursors)
            self.written_at = time.monotonic()

    def _write(self, drafts: list[Draft], states: dict[str, State], cursors: dict[str, int]) -> None:
        events = self._number(drafts)
        saved = self._save(self._unsaved + events, self._states | states, cursors)
        if not saved and events and not self._volatile:
            try:
                self._reserve.add(events)
            except OSError as error:
                log.error("events are kept in memory only, under a new epoch: %s", error)
                self._epoch, self._seq, self._volatile = new_epoch(), 0, True
                events = self._number(drafts)
        self._seq += len(events)
        with self._changed:
            self._unsaved += events
            if saved:
                self._stored += len(self._unsaved)
                self._unsaved = []
            self._states |= states
            self._head = (self._epoch, self._seq)
            self._alarms |= {
                (e["alarm"], e["subject"]): writing.alarm_after(e) for e in events if e["kind"] == "alarm"
            }
            del self._drafts[: len(drafts)]
            self._next_states = {k: s for k, s in self._next_states.items() if states.get(k) is not s}
            self._version += bool(events or states)
            self._changed.notify_all()

    def _number(self, drafts: list[Draft]) -> list[Event]:
        return [
            draft.numbered(self.site, self._epoch, seq) for seq, draft in enumerate(drafts, self._seq + 1)
        ]

    def _save(self, events: list[Event], states: dict[str, State], cursors: dict[str, int]) -> bool:
        temperatures = list(self._kept_temperatures)
        try:
            if self._damaged:
                self._start_afresh()
            with self.opened.engine.begin() as connection:
                writing.move_cursors(connection, cursors)
                writing.store(connection, events, self._stored + 1)
                writing.refresh(connection, self.site, states.values())
                if temperatures:
                    writing.store_temperatures(connection, self.site, temperatures)
                    writing.prune_temperatures(connection)
                if self.max_events:
                    owed_after = [number for output, number in cursors.items() if output in self._owed]
                    writing.prune(connection, min([self._stored - self.max_events, *owed_after]))
        except (SQLAlchemyError, OSError) as error:
            self._damaged |= is_damage(error)
            if self.trouble is None:
                log.error("the history takes no events, so they wait in the reserve: %s", describe(error))
            self.trouble = describe(error)
            return False
        if self.trouble:
            log.info("the history takes events again")
        self.trouble, self._volatile = None, False
        with self._changed:
            del self._kept_temperatures[: len(temperatures)]
        if events:
            with suppress(OSError):  # what stays in it is known for stored at the next start
                self._reserve.reset(events[-1]["epoch"], events[-1]["seq"])
        return True

    def _start_afresh(self) -> None:
        """Damage that shows only in use. The sequence runs on in the new file, as none of it is forgotten."""
        self.opened.engine.dispose()
        self.set_aside = set_aside_damaged(self._path)
        migrate(self.opened.engine)
        self._damaged = False
