"""Stores events, and keeps the current states and alarms in step with them."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import (
    JSON,
    Connection,
    Table,
    Text,
    bindparam,
    cast,
    delete,
    func,
    literal_column,
    select,
    update,
)
from sqlalchemy.dialects import postgresql, sqlite

from storage import schema
from storage.database import to_json
from storage.records import OF_STATE, Event, State, Temperature, payload

Row = dict[str, Any]  # its times are datetimes or stamps
Insert = sqlite.Insert | postgresql.Insert

STATE_VALUES = ("switch", "position", "quality", "reason", "verified")
STATE_TIMES = ("since", "valid_until", "last_seen_at")
ALARM_VALUES = ("alarm", "subject", "priority", "active", "acknowledged", "detail")
ALARM_TIMES = ("raised_at", "shelved_until")
MAX_TEMPERATURES = 2_000_000
IDLE_LOCK_S = 20


def store(connection: Connection, events: Sequence[Event], first_number: int | None = None) -> None:
    """Adds the events that are not there yet. Without `first_number` they follow the last that is."""
    if not events:
        return
    if first_number is None:
        first_number = lock_numbers(connection) + 1
    rows = [event_row(event, number) for number, event in enumerate(events, first_number)]
    insert, values = _insert(connection, schema.events, rows)
    insert = insert.on_conflict_do_nothing(index_elements=["epoch", "seq", "site"])
    added = set(connection.scalars(insert.returning(schema.events.c.id), values))
    new = [event for event in events if event["id"] in added]
    upsert(connection, schema.alarms, [alarm_row(event) for event in new if event["kind"] == "alarm"])
    upsert(connection, schema.states, [state_row(event) for event in new if event["kind"] in OF_STATE])


def lock_numbers(connection: Connection) -> int:
    """The last number in use. Other writers wait for this transaction, so numbers appear in order."""
    if connection.dialect.name == "postgresql":  # a writer that hangs or is cut off lets go
        connection.exec_driver_sql(f"SET LOCAL idle_in_transaction_session_timeout = '{IDLE_LOCK_S}s'")
    counter = schema.numbering.c.number
    given = connection.scalar(update(schema.numbering).values(number=counter).returning(counter))
    return max(given or 0, connection.scalar(select(func.max(schema.events.c.number))) or 0)


def event_row(event: Event, number: int, arrival: int | None = None) -> Row:
    """Only an event that says how a switch stands fills the columns that the views go by."""
    row = {name: event[name] for name in ("id", "site", "epoch", "seq", "kind", "time")}
    stands = event if event["kind"] in OF_STATE else {}
    row |= {name: stands.get(name) for name in ("switch", "position", "quality")}
    return row | {"number": number, "arrival": arrival, "payload": event}


def state_row(event: Event) -> Row:
    row = {name: event.get(name) for name in ("site", *STATE_VALUES, *STATE_TIMES)}
    row["as_of"] = event.get("confirmed_at") or event["time"]
    if event["kind"] == "position":  # there, `last_seen_at` is about the previous position
        row["last_seen_at"] = row["as_of"]
    return row


def alarm_row(event: Event) -> Row:
    return {name: event.get(name) for name in ("site", *ALARM_VALUES, *ALARM_TIMES)}


def state_after(event: Event) -> State:
    return State(**_parsed(state_row(event), STATE_VALUES, (*STATE_TIMES, "as_of")))


def alarm_after(event: Event) -> Row:
    return _parsed(event, ALARM_VALUES, ALARM_TIMES)


def refresh(connection: Connection, site: str, states: Iterable[State]) -> None:
    """Renews how long the states hold. Call it only when every earlier event is stored."""
    upsert(connection, schema.states, [{"site": site, **state.payload()} for state in states])


def move_cursors(connection: Connection, cursors: Mapping[str, int]) -> None:
    upsert(connection, schema.cursors, [{"output": name, "number": n} for name, n in cursors.items()])


def store_temperatures(connection: Connection, site: str, temperatures: Sequence[Temperature]) -> None:
    add(connection, schema.temperatures, [{"site": site, **payload(one)} for one in temperatures])


def prune_temperatures(connection: Connection) -> None:
    number = schema.temperatures.c.number
    newest = connection.scalar(select(func.max(number))) or 0
    connection.execute(delete(schema.temperatures).where(number <= newest - MAX_TEMPERATURES))


def prune(connection: Connection, up_to: int, most: int = 5000) -> None:
    """Deletes some of the events up to that number, but not the one that says how a switch stood then."""
    event, states = schema.events, schema.states
    last = select(func.max(event.c.number)).where(
        event.c.site == states.c.site, event.c.switch == states.c.switch, event.c.number <= up_to
    )
    kept = [n for n in connection.scalars(select(last.scalar_subquery()).select_from(states)) if n]
    old = select(event.c.number).where(event.c.number <= up_to, event.c.number.not_in(kept)).limit(most)
    connection.execute(delete(event).where(event.c.number.in_(old)))


def add(connection: Connection, table: Table, rows: Sequence[Row]) -> None:
    """Rows that are there already stay as they are."""
    if rows:
        insert, values = _insert(connection, table, rows)
        connection.execute(insert.on_conflict_do_nothing(), values)


def upsert(connection: Connection, table: Table, rows: Iterable[Row]) -> None:
    """Of rows with the same key, the last counts."""
    keys = [column.name for column in table.primary_key]
    if latest := [*{tuple(row[key] for key in keys): row for row in rows}.values()]:
        insert, values = _insert(connection, table, latest)
        changes = {name: insert.excluded[name] for name in latest[0] if name not in keys}
        connection.execute(insert.on_conflict_do_update(index_elements=keys, set_=changes), values)


def _insert(connection: Connection, table: Table, rows: Sequence[Row]) -> tuple[Insert, Sequence[Row] | Row]:
    """PostgreSQL gets all rows as one JSON text, which costs a fraction of a parameter for each value."""
    if connection.dialect.name == "sqlite":
        return sqlite.insert(table), rows
    document = cast(bindparam("rows", type_=Text), JSON)
    source = func.json_populate_recordset(literal_column(f"NULL::{table.name}"), document).table_valued(
        *rows[0]
    )
    return postgresql.insert(table).from_select(list(rows[0]), select(source)), {"rows": to_json(rows)}


def _parsed(source: Row, values: Iterable[str], times: Iterable[str]) -> Row:
    row = {name: source.get(name) for name in values}
    return row | {name: source.get(name) and datetime.fromisoformat(source[name]) for name in times}
