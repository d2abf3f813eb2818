"""The history a page at a time, and the counts of a fleet. Alike on SQLite and PostgreSQL."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, case, func, or_, select

from storage.records import OF_STATE, Event
from storage.schema import alarms, events, switch_state

Numbered = tuple[int, Event]
IS_LISTED = or_(alarms.c.active, ~alarms.c.acknowledged, alarms.c.shelved_until.is_not(None))


@dataclass(frozen=True, slots=True)
class Search:
    """Which events. Both time limits are inclusive, and a switch needs its site."""

    site: str | None = None
    switch: str | None = None
    kinds: tuple[str, ...] = ()
    since: datetime | None = None
    until: datetime | None = None

    @property
    def by_subject(self) -> bool:
        """Other kinds than position and quality name their switch only in the payload."""
        return self.switch is not None and not set(self.kinds) <= set(OF_STATE)


def number_range(connection: Connection, search: Search) -> range:
    """The numbers among which the events lie.

    Stamps can run backwards, so a span of time is no run of numbers. But its ends come from an index alone,
    and spare every page a scan or a sort of all the rest.
    """
    within = _times(search, events.c.time)
    if within:
        ends = select(func.min(events.c.number + 0), func.max(events.c.number + 0))
        first, last = connection.execute(ends.where(*within, *_switch(search))).one()
    else:
        first, last = 1, connection.scalar(select(func.max(events.c.number)))
    return range(first, last + 1) if last else range(0)


def page(
    connection: Connection, search: Search, numbers: range, most: int, *, newest_first: bool = True
) -> list[Numbered]:
    number = events.c.number
    query = select(number, events.c.payload).where(number >= numbers.start, number < numbers.stop)
    # `coalesce` hides the index of times from the planner, which would otherwise sort all that it finds.
    query = query.where(*_times(search, func.coalesce(events.c.time, events.c.time)), *_switch(search))
    if search.site is not None:
        query = query.where(events.c.site == search.site)
    if search.by_subject:
        names = (events.c.payload[key].as_string() for key in ("subject", "switch"))
        query = query.where(or_(*(name == search.switch for name in names)))
    if search.kinds:
        # A switch's own index is the better one, so the kind's is hidden from the planner.
        query = query.where((events.c.kind + "" if _switch(search) else events.c.kind).in_(search.kinds))
    query = query.order_by(number.desc() if newest_first else number).limit(most)
    return [(row.number, row.payload) for row in connection.execute(query)]


def newest(connection: Connection, search: Search, most: int) -> list[Event]:
    return [event for _, event in page(connection, search, number_range(connection, search), most)]


def listed_alarms(connection: Connection, site: str | None, most: int) -> list[dict[str, Any]]:
    """Those that are active, unacknowledged or shelved, the most urgent first."""
    urgency = case({"high": 0, "medium": 1}, value=alarms.c.priority, else_=2)
    query = select(alarms).where(IS_LISTED).order_by(urgency, alarms.c.raised_at).limit(most)
    if site is not None:
        query = query.where(alarms.c.site == site)
    return [dict(row) for row in connection.execute(query).mappings()]


def fleet_counts(connection: Connection) -> dict[str, dict[str, int]]:
    """By site: its switches of each quality, and its listed alarms of each priority."""
    counts: dict[str, dict[str, int]] = {}
    for query in (
        select(switch_state.c.site, switch_state.c.quality, func.count()).group_by(
            switch_state.c.site, switch_state.c.quality
        ),
        select(alarms.c.site, alarms.c.priority, func.count())
        .where(IS_LISTED, alarms.c.shelved_until.is_(None))
        .group_by(alarms.c.site, alarms.c.priority),
    ):
        for site, key, count in connection.execute(query):
            counts.setdefault(site, {})[key] = count
    return counts


def _times(search: Search, time: ColumnElement[Any]) -> list[ColumnElement[bool]]:
    since = [time >= search.since] if search.since else []
    return since + ([time <= search.until] if search.until else [])


def _switch(search: Search) -> list[ColumnElement[bool]]:
    return (
        []
        if search.switch is None or search.by_subject
        else [events.c.site == search.site, events.c.switch == search.switch]
    )
