"""Opens the local history at start: what is stored, what is still owed, and where the sequence goes on."""

import logging
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any
from uuid import uuid4

from sqlalchemy import Engine, select
from sqlalchemy.exc import SQLAlchemyError

from storage import history, schema, writing
from storage.database import describe, is_damage, migrate, open_sqlite
from storage.errors import StorageError
from storage.records import OF_STATE, Event, State
from storage.reserve import Reserve

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Opened:
    engine: Engine
    epoch: str
    seq: int  # the last one used in that epoch
    number: int  # of the last stored event
    unsaved: list[Event]  # published from the reserve, and still to be stored
    states: dict[str, State]
    alarms: list[dict[str, Any]]
    cursors: dict[str, int]
    set_aside: str | None  # the new name of a damaged database


def new_epoch() -> str:
    return str(uuid4())


def open_history(path: Path, site: str, reserve: Reserve) -> Opened:
    try:
        return _open(path, site, reserve, None)
    except SQLAlchemyError as error:
        if not is_damage(error):
            raise StorageError(f"{path}: {describe(error)}; check the disk and its permissions") from None
        return _open(path, site, reserve, set_aside_damaged(path))


def set_aside_damaged(path: Path) -> str:
    aside = set_aside(path, "damaged").name
    log.error("%s is damaged. It is kept as %s, and a new history starts", path, aside)
    return aside


def set_aside(path: Path, why: str) -> Path:
    """Renames a database with its write-ahead log, and overwrites nothing."""
    aside = next(p for n in count(1) if not (p := path.with_name(f"{path.name}.{why}-{n}")).exists())
    for suffix in ("-wal", "-shm", ""):
        if (file := Path(f"{path}{suffix}")).exists():
            file.rename(f"{aside}{suffix}")
    return aside


def _open(path: Path, site: str, reserve: Reserve, aside: str | None) -> Opened:
    engine = open_sqlite(path)
    migrate(engine)
    with engine.connect() as connection:
        number, last = history.last_event(connection) or (0, None)
        unsaved = [e for e in reserve.events if not history.has_event(connection, e["epoch"], e["seq"])]
        last = unsaved[-1] if unsaved else last
        rolled_back = reserve.mark is not None and not history.has_event(connection, *reserve.mark)
        closed = set(connection.scalars(select(schema.closed_epochs)))
        goes_on = last and last["site"] == site and last["epoch"] not in closed and not rolled_back
        states = history.stored_states(connection, site)
        alarms = {(row["alarm"], row["subject"]): row for row in history.stored_alarms(connection, site)}
        cursors = {row.output: row.number for row in connection.execute(select(schema.cursors))}
    for event in (event for event in unsaved if event["site"] == site):
        if event["kind"] == "alarm":
            alarms[event["alarm"], event["subject"]] = writing.alarm_after(event)
        elif event["kind"] in OF_STATE:
            states[event["switch"]] = writing.state_after(event)
    number = max([number, *cursors.values()])
    epoch, seq = (last["epoch"], last["seq"]) if last and goes_on else (new_epoch(), 0)
    return Opened(engine, epoch, seq, number, unsaved, states, [*alarms.values()], cursors, aside)
