"""The centre, as the API and the console see it."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from prometheus_client import CollectorRegistry, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from sqlalchemy import Connection, Engine, select
from sqlalchemy.exc import SQLAlchemyError

from daemon.centre.collector import Collector
from daemon.config.centre import CentreSettings
from daemon.outputs.keeper import Keeper
from daemon.web.station import Health, SiteStatus, Station
from storage import fleet
from storage.records import State
from storage.schema import site_state

PATIENCE_S = 120.0


class CentreStation(Station):
    def __init__(
        self, settings: CentreSettings, engine: Engine, collector: Collector, keepers: Sequence[Keeper]
    ) -> None:
        super().__init__(settings.http, settings.data_dir)
        self._engine = engine
        self._collector = collector
        self._keepers = keepers
        self._registry = CollectorRegistry()
        self._registry.register(self)

    def connect(self) -> Connection:
        return self._engine.connect()

    def sites(self) -> list[SiteStatus]:
        query = select(site_state.c.site, site_state.c.online, site_state.c.heard_at).order_by("site")
        with self.connect() as connection:
            return [SiteStatus(*row) for row in connection.execute(query)]

    def states(self, site: str) -> list[State]:
        with self.connect() as connection:
            rows = sorted(fleet.vouched_states(connection, [site]), key=lambda row: row["switch"])
        unknown: dict[str, Any] = {"last_seen_at": None, "as_of": datetime.now(UTC)}
        return [State(*((row | unknown)[name] for name in State.__slots__)) for row in rows]

    def health(self) -> Health:
        """A broker or database that is away is no fault of the collector's."""
        collector = self._collector
        stuck = collector.delivering and time.monotonic() - collector.turned_at > PATIENCE_S
        if stuck or not all(keeper.thread.is_alive() for keeper in self._keepers):
            return Health("stuck", [])
        problems = [
            {"alarm": f"{k.name}_trouble", "subject": k.name} for k in self._keepers if not k.delivering
        ]
        return Health("degraded" if problems else "ok", problems)

    def metrics(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        """For Prometheus."""
        for name, count in self._collector.counts.items():
            yield CounterMetricFamily(f"bladewatch_centre_{name}", f"Events or messages {name}.", count)
        with suppress(SQLAlchemyError), self.connect() as connection:
            sites = fleet.site_states(connection)
            yield GaugeMetricFamily("bladewatch_centre_sites", "Sites that have been heard of.", len(sites))
            for name in ("online", "missing_events", "lost_events"):
                total = sum(site[name] for site in sites)
                yield GaugeMetricFamily(f"bladewatch_centre_{name}", "Summed over the sites.", total)
