"""Takes a batch of the sites' messages into the centre's history, in one transaction.

All that a collector knows lies in the database, so any number of them may start, die and overlap.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from sqlalchemy import Connection, Table, delete, select, update

from storage import schema, writing
from storage.digest import digest
from storage.ledger import Gap, Ledger
from storage.records import MISSING, OF_STATE, Event
from storage.writing import Row


@dataclass(frozen=True, slots=True)
class Beat:
    """A site's word on how far its sequence has come, and on how it stands there."""

    epoch: str
    seq: int
    digest: str
    true_at: datetime | None  # by the centre's clock; None if it may be old
    whole: tuple[Sequence[Row], Sequence[Row]] | None  # its states and alarms


@dataclass(slots=True)
class Site:
    row: Row
    ledger: Ledger
    states: list[Row]
    alarms: list[Row]
    restated: bool = False
    beat: Beat | None = None  # the last one
    heard: bool = False  # other than by an event


@dataclass(frozen=True, slots=True)
class Wants:
    """What to ask the sites for."""

    states: dict[str, bool]  # True for the whole; False if a dated digest will do
    refills: dict[str, Gap]


class Intake:
    def __init__(self, connection: Connection, names: Collection[str], now: datetime) -> None:
        self.stored = self.repeats = 0
        self._connection = connection
        self._now = now
        self._number = writing.lock_numbers(connection)
        self._events: list[Row] = []
        rows = {row["site"]: row for row in self._read(schema.sites, names)}
        blank: Row = dict.fromkeys(schema.sites.c.keys())
        self._sites = {
            name: self._site(rows.get(name) or blank | {"site": name, "epochs": {}}) for name in names
        }

    def event(self, event: Event) -> None:
        site = self._sites[event["site"]]
        if (place := site.ledger.place(event["epoch"], event["seq"], event["time"])) is None:
            self.repeats += 1
            return
        number, late = place
        self.stored += 1
        self._events.append(writing.event_row(event, number, self._take_numbers(1) if late else None))
        if late:  # it must not replace a newer state; the site's own word mends the states
            return
        site.row |= {"heard_at": self._now, "digest": None}
        if event["kind"] in OF_STATE:
            site.states.append(writing.state_row(event))
        elif event["kind"] == "alarm":
            site.alarms.append(writing.alarm_row(event))

    def refill(self, name: str, epoch: str, first_seq: int, last_seq: int, events: Iterable[Event]) -> None:
        for event in events:
            self.event(event)
        self._sites[name].ledger.give_up(epoch, first_seq, last_seq)
        self._sites[name].heard = True

    def distrust(self, name: str, reason: str) -> None:
        """It is offline or stuck, or is still sending its backlog."""
        self._sites[name].row["reason"], self._sites[name].beat = reason, None

    def beat(self, name: str, beat: Beat) -> None:
        site = self._sites[name]
        site.beat, site.heard, ledger = beat, True, site.ledger
        # An epoch that has been left comes back only on a fresh answer.
        if beat.epoch == ledger.epoch or beat.epoch not in ledger.epochs or (beat.whole and beat.true_at):
            ledger.reach(beat.epoch, beat.seq)
        if beat.whole and ledger.is_at(beat.epoch, beat.seq):
            site.states, site.alarms = ([{"site": name, **row} for row in rows] for rows in beat.whole)
            site.row |= {"digest": beat.digest, "restated_at": self._now}
            site.restated, ledger.broken = True, False

    def finish(self, silent_after: timedelta) -> Wants:
        connection, sites = self._connection, self._sites
        writing.add(connection, schema.events, self._events)
        self._write_standings()
        self._compare_digests()
        doubtful = {
            name: _needs_whole(site) for name, site in sites.items() if not self._vouch(site, silent_after)
        }
        if changed := [name for name, site in sites.items() if site.ledger.gaps_changed]:
            connection.execute(delete(schema.gaps).where(schema.gaps.c.site.in_(changed)))
            gaps = [{"site": name, **asdict(gap)} for name in changed for gap in sites[name].ledger.gaps]
            writing.add(connection, schema.gaps, gaps)
        for site in sites.values():
            site.row |= {key: getattr(site.ledger, key) for key in ("epoch", "epochs", "event_at")}
        writing.upsert(connection, schema.sites, [site.row for site in sites.values()])
        connection.execute(update(schema.numbering).values(number=self._number))
        return Wants(
            doubtful, self._first_gaps({*changed, *(name for name, site in sites.items() if site.heard)})
        )

    def _write_standings(self) -> None:
        connection, sites, states = self._connection, self._sites.values(), schema.states
        if restated := [site.row["site"] for site in sites if site.restated]:
            unwatched = update(states).where(states.c.site.in_(restated))  # unless it is among the new ones
            connection.execute(unwatched.values(quality="invalid", reason="stopped"))
            connection.execute(delete(schema.alarms).where(schema.alarms.c.site.in_(restated)))
        writing.upsert(connection, states, (row for site in sites for row in site.states))
        writing.upsert(connection, schema.alarms, (row for site in sites for row in site.alarms))

    def _compare_digests(self) -> None:
        """A site's digest is worked out again only after it has changed."""
        names = [
            name for name, site in self._sites.items() if _is_current(site) and site.row["digest"] is None
        ]
        found: dict[tuple[Table, str], list[Row]] = defaultdict(list)
        for table in (schema.states, schema.alarms) if names else ():
            for row in self._read(table, names):
                found[table, row["site"]].append(row)
        for name in names:
            self._sites[name].row["digest"] = digest(found[schema.states, name], found[schema.alarms, name])

    def _vouch(self, site: Site, silent_after: timedelta) -> bool:
        """False if the site has to be asked."""
        beat, row = site.beat, site.row
        if beat and beat.true_at:
            row["heard_at"] = self._now
        if beat and beat.true_at and _is_current(site) and beat.digest == row["digest"]:
            row |= {"reason": None, "vouched_at": beat.true_at, "valid_until": beat.true_at + silent_after}
            return True
        if site.ledger.broken:
            row["reason"] = MISSING
            return False
        overtaken = beat and beat.epoch == site.ledger.epoch and not site.ledger.is_at(beat.epoch, beat.seq)
        return beat is None or bool(overtaken and beat.true_at)

    def _first_gaps(self, names: Collection[str]) -> dict[str, Gap]:
        gaps = schema.gaps
        query = (
            select(gaps)
            .where(gaps.c.site.in_(names), gaps.c.standing != "lost")
            .order_by(gaps.c.number.desc())
        )
        return {row.site: _gap(row._asdict()) for row in self._connection.execute(query)} if names else {}

    def _site(self, row: Row) -> Site:
        load_gaps = partial(self._gaps, row["site"]) if row["epoch"] else list
        return Site(
            row, Ledger(row["epoch"], row["epochs"], row["event_at"], load_gaps, self._take_numbers), [], []
        )

    def _gaps(self, name: str) -> list[Gap]:
        return [_gap(row) for row in self._read(schema.gaps, [name])]

    def _read(self, table: Table, names: Collection[str]) -> list[Row]:
        found = self._connection.execute(select(table).where(table.c.site.in_(names)))
        keys = [str(key) for key in found.keys()]  # noqa: SIM118
        return [dict(zip(keys, row, strict=True)) for row in found.all()]

    def _take_numbers(self, count: int) -> int:
        self._number += count
        return self._number - count + 1


def _is_current(site: Site) -> bool:
    return bool(site.beat and site.beat.true_at and site.ledger.is_at(site.beat.epoch, site.beat.seq))


def _needs_whole(site: Site) -> bool:
    return site.ledger.broken or bool(site.beat and site.beat.true_at)


def _gap(row: dict[str, Any]) -> Gap:
    return Gap(*(row[name] for name in Gap.__slots__))
