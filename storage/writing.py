"""Stores events, and keeps the current states and alarms in step with them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Table, delete, func, select
from sqlalchemy.dialects import postgresql, sqlite

from storage import schema
from storage.records import Event, State

Row = dict[str, Any]
STATE_TIMES = ("since", "valid_until", "last_seen_at")
ALARM_TIMES = ("raised_at", "shelved_until")


def store(connection: Connection, events: Sequence[Event], first_number: int | None = None) -> None:
    """Adds the events that are not there yet. Without `first_number` the database numbers them."""
    if not events:
        return
    table = schema.events
    rows = [_event_row(event) for event in events]
    if first_number is not None:
        rows = [row | {"number": number} for number, row in enumerate(rows, first_number)]
    insert = _insert(connection, table).on_conflict_do_nothing(index_elements=["epoch", "seq"])
    added = set(connection.scalars(insert.returning(table.c.id), rows))
    new = [event for event in events if event["id"] in added]
    _upsert(connection, schema.alarms, [{"site": e["site"], **alarm_after(e)} for e in new if "alarm" in e])
    latest = {(event["site"], event["switch"]): event for event in new if "switch" in event}
    _upsert(connection, schema.states, [_state_row(e["site"], state_after(e)) for e in latest.values()])


def state_after(event: Event) -> State:
    row = _row(event, ("switch", "position", "quality", "reason", "verified"), STATE_TIMES)
    as_of = datetime.fromisoformat(event.get("confirmed_at") or event["time"])
    if event["kind"] == "position":  # there, `last_seen_at` is about the previous position
        row["last_seen_at"] = as_of
    return State(**row, as_of=as_of)


def alarm_after(event: Event) -> Row:
    return _row(event, ("alarm", "subject", "priority", "active", "acknowledged", "detail"), ALARM_TIMES)


def refresh(connection: Connection, site: str, states: Iterable[State]) -> None:
    """Renews how long the states hold. Call it only when every earlier event is stored."""
    _upsert(connection, schema.states, [_state_row(site, state) for state in states])


def move_cursors(connection: Connection, cursors: Mapping[str, int]) -> None:
    _upsert(connection, schema.cursors, [{"output": name, "number": n} for name, n in cursors.items()])


def prune(connection: Connection, up_to: int, most: int = 5000) -> None:
    """Deletes some of the events up to that number, but not the one that says how a switch stood then."""
    event, states = schema.events, schema.states
    last = select(func.max(event.c.number)).where(
        event.c.site == states.c.site, event.c.switch == states.c.switch, event.c.number <= up_to
    )
    kept = [n for n in connection.scalars(select(last.scalar_subquery()).select_from(states)) if n]
    old = select(event.c.number).where(event.c.number <= up_to, event.c.number.not_in(kept)).limit(most)
    connection.execute(delete(event).where(event.c.number.in_(old)))


def _insert(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def _upsert(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    keys = [column.name for column in table.primary_key]
    latest = {tuple(row[key] for key in keys): row for row in rows}
    if latest:
        insert = _insert(connection, table)
        changes = {name: insert.excluded[name] for name in rows[0] if name not in keys}
        connection.execute(
            insert.on_conflict_do_update(index_elements=keys, set_=changes), [*latest.values()]
        )


def _row(event: Event, values: Iterable[str], times: Iterable[str]) -> Row:
    row = {name: event.get(name) for name in values}
    return row | {name: event.get(name) and datetime.fromisoformat(event[name]) for name in times}


def _event_row(event: Event) -> Row:
    names = ("id", "site", "epoch", "seq", "kind", "switch", "position", "quality")
    return _row(event, names, ["time"]) | {"payload": event}


def _state_row(site: str, state: State) -> Row:
    return {"site": site, **asdict(state)}
