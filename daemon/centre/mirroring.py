"""Keeps Redis in step with the centre's history. It only reads SQL, so the collector never waits for it."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Connection, Engine

from daemon.centre.collector import Collector
from daemon.config.centre import Centre
from daemon.config.links import Redis
from daemon.outputs.keeper import Keeper
from daemon.outputs.mirror import Live, Mirror, connected
from daemon.outputs.postgres import in_use
from storage import fleet
from storage.database import migrate

BATCH = 2000
BATCH_IN_A_BACKLOG = 100  # the history comes first, and the stream catches up afterwards
PAUSE_S = 0.3
MOST_SINGLY = 500  # with more switches than this, their sites are read whole
NEARLY_EXPIRED = timedelta(seconds=3)


class Vouching(NamedTuple):
    until: datetime | None  # None: its switches are invalid
    restated_at: datetime | None

    def runs_on(self, before: "Vouching | None", now: datetime) -> bool:
        """The site's key is still there, and still holds but for the switches that have had events."""
        if before is None or before.until is None or self.until is None:
            return before == self
        return before.restated_at == self.restated_at and before.until - now > NEARLY_EXPIRED


class Mirroring(Keeper):
    def __init__(self, settings: Redis, centre: Centre, engine: Engine, collector: Collector) -> None:
        super().__init__("redis")
        self._settings = settings
        self._centre = centre
        self._engine = engine
        self._collector = collector
        self._written: dict[str, Vouching] = {}
        self._states_number = 0  # the states hold every event up to this one

    def work(self) -> None:
        names = self._centre.sites
        with connected(self._settings) as client, in_use(self._engine):
            migrate(self._engine)
            mirror = Mirror(client, self._settings, f"centre/{self._centre.name}")
            with self._engine.connect() as connection:
                newest = partial(fleet.number_before_newest, connection, names)
                cursor = mirror.resume(partial(fleet.id_arrived_at, connection), newest)
            self._written = {}
            while not self._stopping.is_set():
                most = BATCH_IN_A_BACKLOG if self._collector.busy else BATCH
                with self._engine.connect() as connection:
                    found, cursor = fleet.arrivals_after(connection, cursor, names, most)
                    news = [*self._changes(connection)]
                mirror.write([(event, late) for _, event, late in found], found[-1][0] if found else 0, news)
                self.succeed()
                self._stopping.wait(0 if len(found) == BATCH else PAUSE_S)

    def _changes(self, connection: Connection) -> Iterator[Live]:
        now, before, after_number = datetime.now(UTC), self._written, self._states_number
        self._states_number = fleet.last_number(connection)
        self._written = sites = {
            site: Vouching(until if until and until > now and not reason else None, restated_at)
            for site, reason, until, restated_at in fleet.vouchings(connection, self._centre.sites)
        }
        whole = {site for site, one in sites.items() if not one.runs_on(before.get(site), now)}
        running = {site for site, one in sites.items() if one.until} - whole
        moved = (
            [pair for pair in fleet.moved_after(connection, after_number) if pair[0] in running]
            if running
            else []
        )
        if len(moved) > MOST_SINGLY:
            whole, moved = whole | {site for site, _ in moved}, []
        states: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for row in fleet.vouched_states(connection, whole, moved):
            states[row["site"]].append(row)
        for site, one in sites.items():
            if site in states or one != before.get(site):
                invalid = {} if one.until else {"quality": "invalid"}  # whatever has come meanwhile
                lasts_s = (one.until - now).total_seconds() if one.until else None
                yield Live(site, [row | invalid for row in states[site]], site in whole, lasts_s)
