"""Keeps Redis in step with the centre's history. It only reads SQL, so the collector never waits for it."""

import threading
from collections import defaultdict
from collections.abc import Collection, Iterator
from datetime import UTC, datetime
from functools import partial
from typing import Any

from sqlalchemy import Connection, Engine, select

from daemon.config.centre import Centre
from daemon.config.links import Redis
from daemon.outputs.keeper import Keeper
from daemon.outputs.mirror import Live, Mirror, connected
from daemon.outputs.output import IDLE_S
from daemon.outputs.postgres import in_use
from storage import fleet
from storage.records import OF_STATE
from storage.schema import sites

BATCH = 2000
PAUSE_S = 0.2
NEARLY_EXPIRED_S = 3.0


class Mirroring(Keeper):
    def __init__(self, settings: Redis, centre: Centre, engine: Engine, stored: threading.Event) -> None:
        super().__init__("redis")
        self._stored = stored
        self._settings = settings
        self._centre = centre
        self._engine = engine
        self._written: dict[str, tuple[datetime | None, datetime | None]] = {}  # valid until, restated at

    def work(self) -> None:
        names = self._centre.sites
        with connected(self._settings) as client, in_use(self._engine):
            mirror = Mirror(client, self._settings, f"centre/{self._centre.name}")
            with self._engine.connect() as connection:
                newest = partial(fleet.number_before_newest, connection, names)
                cursor = mirror.resume(partial(fleet.id_arrived_at, connection), newest)
            self._written = {}
            while not self._stopping.is_set():
                self._stored.clear()
                with self._engine.connect() as connection:
                    found, cursor = fleet.arrivals_after(connection, cursor, names, BATCH)
                    moved = {(e["site"], e["switch"]) for _, e, _ in found if e["kind"] in OF_STATE}
                    news = [*self._changes(connection, moved, behind=len(found) == BATCH)]
                mirror.write([(event, late) for _, event, late in found], found[-1][0] if found else 0, news)
                self.succeed()
                if len(found) < BATCH and not self._stopping.wait(PAUSE_S):
                    self._stored.wait(IDLE_S)

    def _changes(
        self, connection: Connection, moved: Collection[tuple[str, str]], behind: bool
    ) -> Iterator[Live]:
        """While it is behind, it vouches for no site: a state may have changed further on."""
        now, before = datetime.now(UTC), self._written
        query = select(sites.c.site, sites.c.reason, sites.c.valid_until, sites.c.restated_at)
        rows = connection.execute(
            query.where(sites.c.site.in_(self._centre.sites)) if self._centre.sites else query
        )
        if behind:
            yield from (Live(site, [], True, None) for site in before)
            self._written = {}
            return
        self._written = after = {
            site: (until if until and until > now and not reason else None, restated_at)
            for site, reason, until, restated_at in rows
        }
        whole = {site for site in after if site not in before or not _runs_on(before[site], after[site], now)}
        states: dict[str, list[dict[str, Any]]] = defaultdict(list)
        for row in fleet.vouched_states(connection, whole, [pair for pair in moved if pair[0] not in whole]):
            states[row["site"]].append(row)
        for site, (until, _) in after.items():
            if site in states or after[site] != before.get(site):
                invalid = {} if until else {"quality": "invalid"}  # whatever has come since the first query
                lasts_s = (until - now).total_seconds() if until else None
                yield Live(site, [row | invalid for row in states[site]], site in whole, lasts_s)


def _runs_on(
    before: tuple[datetime | None, datetime | None],
    after: tuple[datetime | None, datetime | None],
    now: datetime,
) -> bool:
    """The site's key is still there, and still holds but for the switches that have had events."""
    if before[0] is None or after[0] is None:
        return before == after
    return before[1] == after[1] and (before[0] - now).total_seconds() > NEARLY_EXPIRED_S
