"""Questions to the history. They work alike on SQLite and PostgreSQL."""

from collections.abc import Collection, Iterator
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, func, select

from storage.records import OF_STATE, Event, State, Temperature, plain
from storage.schema import alarms, events, states, temperatures

LARGEST_NUMBER = 2**63 - 1
STANDING = ("position", "quality", "reason", "since")


def find_events(
    connection: Connection,
    site: str | None,
    *,
    switch: str | None = None,
    kind: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
    last: int | None = None,
) -> Iterator[Event]:
    """Streams events in order. Both time limits are inclusive.

    A switch has its position and quality, or with another `kind` the events of that kind about it.
    """
    query = select(events.c.number, events.c.payload)
    if site is not None:
        query = query.where(events.c.site == site)
    if switch is not None and kind in (None, *OF_STATE):
        query = query.where(events.c.switch == switch)
    elif switch is not None:
        about = func.coalesce(*(events.c.payload[key].as_string() for key in ("switch", "subject")))
        query = query.where(about == switch)
    if kind is not None:
        query = query.where(events.c.kind == kind)
    if since is not None:
        query = query.where(events.c.time >= since)
    if until is not None:
        query = query.where(events.c.time <= until)
    if last is not None:
        query = query.order_by(events.c.number.desc()).limit(last).subquery().select()
    query = query.order_by(query.selected_columns.number)
    for row in connection.execute(query, execution_options={"yield_per": 1000}):
        yield row.payload


def events_after(connection: Connection, number: int, most: int) -> list[tuple[int, Event]]:
    query = select(events.c.number, events.c.payload).where(events.c.number > number)
    return [(row.number, row.payload) for row in connection.execute(query.order_by("number").limit(most))]


def events_of_epoch(
    connection: Connection, site: str, epoch: str, first_seq: int, last_seq: int, most: int
) -> list[Event]:
    query = select(events.c.payload).where(events.c.epoch == epoch, events.c.seq.between(first_seq, last_seq))
    found: list[Event] = list(connection.scalars(query.order_by(events.c.seq).limit(most)))
    return [event for event in found if event["site"] == site]


def find_temperatures(
    connection: Connection,
    site: str,
    *,
    part: str | None = None,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Iterator[Temperature]:
    """Streams them, oldest first."""
    query = select(temperatures).where(temperatures.c.site == site)
    if part is not None:
        query = query.where(temperatures.c.part == part)
    if since is not None:
        query = query.where(temperatures.c.time >= since)
    if until is not None:
        query = query.where(temperatures.c.time <= until)
    rows = connection.execute(query.order_by("time", "number"), execution_options={"yield_per": 1000})
    return map(_temperature, rows)


def temperatures_after(connection: Connection, number: int, most: int) -> list[tuple[int, Temperature]]:
    query = select(temperatures).where(temperatures.c.number > number).order_by("number").limit(most)
    return [(row.number, _temperature(row)) for row in connection.execute(query)]


def temperatures_copied(local: Connection, copy: Connection, site: str) -> int:
    """The local number of the last temperature that the copy was given."""
    key = [temperatures.c[name] for name in ("site", "part", "time", "phase")]
    newest = select(*key).where(temperatures.c.site == site).order_by(temperatures.c.number.desc())
    if (last := copy.execute(newest.limit(1)).first()) is None:
        return 0
    same = (column == value for column, value in zip(key, last, strict=True))
    return local.scalar(select(temperatures.c.number).where(*same)) or 0


def _temperature(row: Row[Any]) -> Temperature:
    return Temperature(*(getattr(row, name) for name in Temperature.__slots__))


def last_event(connection: Connection) -> tuple[int, Event] | None:
    query = select(events.c.number, events.c.payload).order_by(events.c.number.desc())
    row = connection.execute(query.limit(1)).first()
    return (row.number, row.payload) if row else None


def has_event(connection: Connection, epoch: str, seq: int) -> bool:
    query = select(events.c.number).where(events.c.epoch == epoch, events.c.seq == seq)
    return connection.scalar(query) is not None


def stored_states(connection: Connection, site: str) -> dict[str, State]:
    query = select(*(column for column in states.c if column.name != "site")).where(states.c.site == site)
    return {row["switch"]: State(**row) for row in connection.execute(query).mappings()}


def known_switches(connection: Connection, sites: Collection[str]) -> dict[str, set[str]]:
    known: dict[str, set[str]] = {site: set() for site in sites}
    for site, switch in connection.execute(
        select(states.c.site, states.c.switch).where(states.c.site.in_(sites))
    ):
        known[site].add(switch)
    return known


def stored_alarms(connection: Connection, site: str) -> list[dict[str, Any]]:
    query = select(*(column for column in alarms.c if column.name != "site")).where(alarms.c.site == site)
    return [dict(row) for row in connection.execute(query).mappings()]


def states_at(
    connection: Connection, site: str, time: datetime, alive_until: datetime
) -> list[dict[str, object]]:
    """Every switch's position and quality at that time, as far as the history can vouch for them.

    `alive_until` is the last time at which the daemon is known to have run.
    """
    answers = []
    for state, answer, span in spans_at(connection, site, time):
        unrenewed = span.stop == LARGEST_NUMBER and time > max(state.as_of, alive_until)
        if unrenewed and span.start and answer["reason"] != "stopped":
            answer |= {"quality": "invalid", "reason": "daemon_down"}
        answers.append(answer)
    return answers


def spans_at(
    connection: Connection, site: str, time: datetime
) -> Iterator[tuple[State, dict[str, object], range]]:
    """For each switch: its present state, what its events say of that time, and the numbers so covered."""
    of_switch = (events.c.site == states.c.site) & (events.c.switch == states.c.switch)
    number = select(events.c.number).where(of_switch).correlate(states).limit(1)
    # Stamps can run backwards, so go on from the latest event by time to the end of its unbroken
    # run of events that are not after `time`.
    latest = number.where(events.c.time <= time).order_by(events.c.time.desc(), events.c.number.desc())
    following = number.where(events.c.number > latest.scalar_subquery(), events.c.time > time)
    end = func.coalesce(following.order_by(events.c.number).scalar_subquery(), LARGEST_NUMBER)
    holding = number.where(events.c.number < end).order_by(events.c.number.desc())
    query = select(
        states,
        latest.scalar_subquery().label("latest"),
        following.order_by(events.c.number).scalar_subquery().label("end"),
        holding.scalar_subquery().label("start"),
        holding.with_only_columns(events.c.payload).scalar_subquery().label("event"),
        number.order_by(events.c.number).scalar_subquery().label("first"),
    )
    for row in connection.execute(query.where(states.c.site == site).order_by(states.c.switch)).all():
        event = row.event if row.latest else {"quality": "invalid", "reason": "no_record"}
        answer = {"site": site, "switch": row.switch, "at": plain(time)} | {
            key: event.get(key) for key in STANDING
        }
        start, stop = (row.start, row.end) if row.latest else (0, row.first)
        yield (
            State(*(getattr(row, name) for name in State.__slots__)),
            answer,
            range(start, stop or LARGEST_NUMBER),
        )
