"""A history of ten million events: python -m benchmarks.history

Times the queries on SQLite and on PostgreSQL, the daemon's start, and an export's memory, each beside
the same for a small history.
"""

import argparse
import json
import subprocess
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

import psutil
from sqlalchemy import text

from storage import history, writing
from storage.database import migrate, open_postgres, open_sqlite
from tests.support.history import draft, noon
from tests.support.servers import Postgres
from tests.support.site import Site

SWITCHES = 60
SMALL = 10_000
# An event every 30 s, the last at noon. Switch 0 has only the oldest, which is the hard case for an index.
SWITCH = f"CAST(CASE WHEN n <= 100 THEN 0 ELSE 1 + n % {SWITCHES - 1} END AS text)"
NUMBERS = "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :count)"
TIMES = {
    "sqlite": "strftime('%Y-%m-%dT%H:%M:%fZ', :noon - 30 * (:count - n), 'unixepoch')",
    "postgresql": "to_timestamp(:noon - 30 * (:count - n))",
}


def fill(engine, count):
    migrate(engine)
    extra = {"model_sha256": "0" * 64, "config_sha256": "0" * 64, "poles": dict.fromkeys("ABC", "closed")}
    newest = [draft(0, switch=str(n), **extra).numbered("yard", "new", n) for n in range(1, SWITCHES)]
    payload = ":payload" if engine.name == "sqlite" else "CAST(:payload AS json)"
    insert = f"""{NUMBERS}
        INSERT INTO events (id, site, epoch, seq, kind, time, switch, position, quality, payload)
        SELECT CAST(n AS text), 'yard', 'old', n, 'position', {TIMES[engine.name]}, {SWITCH},
               'closed', 'good', {payload} FROM numbers"""
    with engine.begin() as connection:
        values = {"count": count, "noon": noon(0).timestamp(), "payload": json.dumps(newest[0])}
        connection.execute(text(insert), values)
        writing.store(connection, newest)
        writing.refresh(connection, "yard", [writing.state_after(newest[0] | {"switch": "0"})])
        if engine.name == "postgresql":
            connection.execute(text("ANALYZE"))  # as autovacuum would have


def timed(work, times=5):
    seconds = []
    for _ in range(times):
        began = time.perf_counter()
        work()
        seconds.append(time.perf_counter() - began)
    return f"median {1000 * median(seconds):7.1f} ms, worst {1000 * max(seconds):7.1f} ms"


def last_100(connection, switch):
    return list(history.find_events(connection, "yard", switch=switch, last=100))


def query(engine, count):
    label = f"{engine.name:10} {count:>10,}"
    with engine.connect() as connection:
        for switch in ("7", "0"):
            print(label, f"last 100 of switch {switch}: ", timed(partial(last_100, connection, switch)))
        for share in (0, 0.5, 0.999):
            work = partial(history.states_at, connection, "yard", noon(-30 * count * share), noon(0))
            print(label, f"--at, {share:4.0%} of it ago:", timed(work))
    engine.dispose()


def start_and_export(site, count):
    print(f"{'daemon':10} {count:>10,} start and stop:", timed(lambda: site.start().stop(), 3))
    began = time.perf_counter()
    command = [*site.command, "history", "--config", site.config, "--format", "json"]
    export, peak = psutil.Popen(command, stdout=subprocess.DEVNULL), 0
    while export.poll() is None:
        peak = max(peak, export.memory_info().rss)
        time.sleep(0.02)
    assert export.returncode == 0
    print(f"{'export':10} {count:>10,} {time.perf_counter() - began:.1f} s, peak {peak / 1e6:.0f} MB")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000_000)
    large = parser.parse_args().events
    for count in (SMALL, large):
        with Postgres() as postgres:
            fill(engine := open_postgres(postgres.new_database()), count)
            query(engine, count)
        with tempfile.TemporaryDirectory() as folder, Site(Path(folder)) as site:
            site.write().data.mkdir()
            fill(engine := open_sqlite(site.data / "history.db"), count)
            query(engine, count)
            start_and_export(site, count)


if __name__ == "__main__":
    main()
