"""Questions that only the centre's history can answer."""

from collections.abc import Collection, Iterable
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, or_, select, true, tuple_

from storage import history
from storage.records import MISSING, SILENT, Event, plain
from storage.schema import events, gaps, numbering, site_state, sites, states, switch_state


def site_states(connection: Connection) -> list[dict[str, Any]]:
    return [dict(row) for row in connection.execute(select(site_state).order_by("site")).mappings()]


def vouched_states(
    connection: Connection, whole_sites: Collection[str], switches: Collection[tuple[str, str]] = ()
) -> list[dict[str, Any]]:
    """Those of these sites, and of these other switches."""
    site, switch = switch_state.c.site, switch_state.c.switch
    queries = [select(switch_state).where(site.in_(whole_sites))] if whole_sites else []
    if switches:
        queries.append(select(switch_state).where(tuple_(site, switch).in_(switches)))
    return [dict(row) for query in queries for row in connection.execute(query).mappings()]


def states_at(connection: Connection, site: str, time: datetime) -> list[dict[str, object]]:
    """As at the site, but `invalid` where events are missing, and since a silent site was last heard."""
    online, vouched_at = connection.execute(
        select(site_state.c.online, sites.c.vouched_at).where(
            site_state.c.site == sites.c.site, sites.c.site == site
        )
    ).first() or (False, None)
    query = select(gaps.c.number, gaps.c.since).where(gaps.c.site == site, gaps.c.standing != "tail")
    holes = [gap.number for gap in connection.execute(query) if gap.since is None or gap.since <= time]
    answers = []
    for state, answer, span in history.spans_at(connection, site, time):
        is_last = span.stop == history.LARGEST_NUMBER
        if is_last and not online and (vouched_at is None or time > vouched_at):
            answer |= {"quality": "invalid", "reason": SILENT}
        elif is_last and state.as_of <= time:  # the site's own word, which may be later than its last event
            answer |= {key: plain(getattr(state, key)) for key in history.STANDING}
        elif any(number in span for number in holes):
            answer |= {"quality": "invalid", "reason": MISSING}
        answers.append(answer)
    return answers


def vouchings(connection: Connection, of_sites: Collection[str]) -> Iterable[Row[Any, Any, Any, Any]]:
    query = select(sites.c.site, sites.c.reason, sites.c.valid_until, sites.c.restated_at)
    return connection.execute(query.where(sites.c.site.in_(of_sites)) if of_sites else query).all()


def last_number(connection: Connection) -> int:
    """The last that the centre has given out."""
    return connection.scalar(select(numbering.c.number)) or 0


def moved_after(connection: Connection, number: int) -> list[tuple[str, str]]:
    """The switches that have had an event since."""
    query = select(events.c.site, events.c.switch).where(
        events.c.number > number, events.c.switch.is_not(None)
    )
    return [(row.site, row.switch) for row in connection.execute(query.distinct())]


def arrivals_after(
    connection: Connection, number: int, of_sites: Collection[str], most: int
) -> tuple[list[tuple[int, Event, bool]], int]:
    """The next events in the order of their coming, each with whether it filled a gap; and where to go on."""
    last = last_number(connection)
    found: list[tuple[int, Event, bool]] = []
    for due, late in ((events.c.number, False), (events.c.arrival, True)):
        query = select(due, events.c.payload).where(due > number, due <= last, _among(of_sites))
        query = query.where(true() if late else events.c.arrival.is_(None)).order_by(due).limit(most)
        found += [(row[0], row.payload, late) for row in connection.execute(query)]
    found = sorted(found, key=lambda one: one[0])[:most]
    return found, found[-1][0] if len(found) == most else last


def id_arrived_at(connection: Connection, number: int) -> str | None:
    query = select(events.c.id).where(or_(events.c.number == number, events.c.arrival == number))
    found: str | None = connection.scalar(query)
    return found


def number_before_newest(connection: Connection, of_sites: Collection[str], count: int) -> int:
    query = select(events.c.number).where(_among(of_sites)).order_by(events.c.number.desc())
    return connection.scalar(query.offset(count).limit(1)) or 0


def is_a_sites_own(connection: Connection) -> bool:
    return bool(connection.scalar(select(select(states).exists() & ~select(sites).exists())))


def _among(names: Collection[str]) -> ColumnElement[bool]:
    return events.c.site.in_(names) if names else true()
