"""A fleet on real Mosquitto, PostgreSQL and Redis: python -m benchmarks.fleet

It times a backlog and live events, then kills each program in turn, and checks that all is stored once.
"""

import argparse
import json
import os
import random
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import psycopg

from benchmarks.fleet_sites import Fleet
from tests.support.fleet import Centre
from tests.support.servers import Mosquitto, Postgres, Redis

SHIPPED = Path(__file__).parents[1] / "deploy" / "mosquitto" / "centre.conf"
TUNING = ("persistence ", "max_", "set_tcp")


def cpu_s(server):
    parent = psutil.Process(server.process.pid)
    return sum(sum(process.cpu_times()[:4]) for process in (parent, *parent.children(recursive=True)))


class Run:
    def __init__(self, options, stack):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        tuning = [line for line in SHIPPED.read_text().splitlines() if line.startswith(TUNING)]
        self.options = options
        self.broker = stack.enter_context(
            Mosquitto(folder, "allow_anonymous true", f"persistence_location {folder}/", *tuning)
        )
        self.postgres, self.redis = stack.enter_context(Postgres(durable=True)), stack.enter_context(Redis())
        self.url = self.postgres.new_database()
        self.fleet = Fleet(options.sites, self.broker.port)
        links = {"mqtt": {"url": self.broker.url}, "database": {"url": self.url}}
        links["redis"] = {"url": self.redis.url, "stream_events": 10**7}
        names = [site.site for site in self.fleet.sites]
        self.collectors = []
        for n in range(options.collectors):
            share = {
                "name": str(n),
                "sites": names[n :: options.collectors] if options.collectors > 1 else [],
            }
            self.collectors.append(
                stack.enter_context(Centre(folder / str(n), **links, centre=share)).start()
            )
        self.random = random.Random(1)
        self.sent_at = {}

    @property
    def sent(self):
        return sum(len(site.events) for site in self.fleet.sites)

    def sql(self, query):
        return self.collectors[0].sql(query)

    def until(self, condition, rate=0, timeout_s=300):
        """Keeps the sites going, with so many operations a second, while another thread does the waiting."""
        done, began, count = threading.Event(), time.monotonic(), 0

        def watch():
            while not condition():
                time.sleep(0.1)
            done.set()

        threading.Thread(target=watch, daemon=True).start()
        while not done.is_set():
            assert time.monotonic() - began < timeout_s, self.collectors[0].log
            while count < rate * (time.monotonic() - began):
                site, switch = (
                    self.random.choice(self.fleet.sites),
                    self.random.randrange(self.options.switches),
                )
                self.sent_at[site.operate(f"{switch:03}")["id"]] = time.monotonic()
                count += 1
            self.fleet.turn(0.02)

    def during(self, seconds, rate):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() >= end, rate)

    def settled(self):
        with suppress(psycopg.Error), self.redis.client() as client:
            [(vouched,)] = self.sql("SELECT count(*) FROM site_state WHERE online AND missing_events = 0")
            mirrored = client.xlen("bladewatch/events") + client.xlen("bladewatch/refills")
            return vouched == self.options.sites and mirrored >= self.sent
        return False

    def backlog(self):
        for collector in self.collectors:
            collector.stop()
        self.until(lambda: all(site.client for site in self.fleet.sites))
        for number in range(self.options.backlog // self.options.sites):
            for site in self.fleet.sites:
                site.operate(f"{number % self.options.switches:03}")
            while any(site.backlog for site in self.fleet.sites):
                self.fleet.turn(0.02)
        servers = {"mosquitto": self.broker, "postgresql": self.postgres, "redis": self.redis}
        before, marks = {name: cpu_s(server) for name, server in servers.items()}, {}
        with psycopg.connect(self.url, autocommit=True) as connection:

            def stored():
                query = "SELECT coalesce(sum((epochs ->> epoch)::int), 0) FROM sites"
                [count] = connection.execute(query).fetchone()
                if count and not marks:  # from the first commit, which leaves out the start of the process
                    marks.update(at=time.monotonic(), count=count, cpu=sum(map(cpu_s, self.collectors)))
                return count >= self.sent

            for collector in self.collectors:
                collector.start(wait=False)
            self.until(stored)
        seconds, events = time.monotonic() - marks["at"], self.sent - marks["count"]
        used = {name: cpu_s(server) - before[name] for name, server in servers.items()}
        used["collectors"] = sum(map(cpu_s, self.collectors)) - marks["cpu"]
        self.until(self.settled)
        report(
            "backlog",
            events=self.sent,
            events_per_s=round(events / seconds),
            all_in_redis_and_vouched_for_after_s=round(time.monotonic() - marks["at"], 1),
            cpu_us_per_event={name: round(1e6 * cpu / events) for name, cpu in used.items()},
            collector_rss_mb=round(psutil.Process(self.collectors[0].process.pid).memory_info().rss / 1e6),
        )

    def live(self):
        seen_at, began, cpu = {}, time.monotonic(), sum(map(cpu_s, self.collectors))
        [(last,)] = self.sql("SELECT max(number) FROM events")

        def poll(number):
            with psycopg.connect(self.url, autocommit=True) as connection:
                while polling:
                    query = "SELECT number, id FROM events WHERE number > %s ORDER BY number"
                    rows = connection.execute(query, [number]).fetchall()
                    seen_at.update((event_id, time.monotonic()) for _, event_id in rows)
                    number = rows[-1][0] if rows else number
                    time.sleep(0.02)

        polling = True
        (thread := threading.Thread(target=poll, args=[last])).start()
        self.during(self.options.live_s, self.options.rate)
        self.until(lambda: len(seen_at) >= len(self.sent_at))
        polling = False
        thread.join()
        waits = sorted(1000 * (seen_at[event_id] - at) for event_id, at in self.sent_at.items())
        report(
            "live",
            events=len(waits),
            ms={f"p{share}": round(waits[(len(waits) - 1) * share // 100]) for share in (50, 99, 100)},
            collector_cores=round((sum(map(cpu_s, self.collectors)) - cpu) / (time.monotonic() - began), 2),
        )

    def kills(self):
        rate = self.options.rate
        for victim in (self.collectors[0], self.broker, self.postgres, self.redis):
            self.during(2, rate)
            victim.kill()
            self.during(2, rate)
            self.until(lambda victim=victim: victim.start() or True, rate)
            self.during(2, rate)
        ended = time.monotonic()
        self.until(self.settled)
        report("kills", settled_after_s=round(time.monotonic() - ended, 1), **self.check())

    def check(self):
        sites = self.fleet.sites
        sent = [event["id"] for site in sites for event in site.events]
        stored = [row[0] for row in self.sql("SELECT id FROM events ORDER BY site, number")]
        positions = {
            (site.site, name): state.position for site in sites for name, state in site.states.items()
        }
        shown = {key: state[0] for key, state in self.collectors[0].states().items()}
        with self.redis.client() as client:
            streams = (client.xrange(f"bladewatch/{name}") for name in ("events", "refills"))
            streamed = [json.loads(fields["event"])["id"] for stream in streams for _, fields in stream]
            hashes = {site.site: client.hgetall(f"bladewatch/{site.site}/state") for site in sites}
        mirrored = {
            (s, name): json.loads(v)["position"] for s, one in hashes.items() for name, v in one.items()
        }
        return {
            "events": len(sent),
            "lost": len({*sent} - {*stored}),
            "twice": len(stored) - len({*stored}),
            "in_order": stored == sent,
            "refilled": self.sql("SELECT count(arrival) FROM events")[0][0],
            "wrong_states": sum(shown.get(key) != position for key, position in positions.items()),
            "redis_has_each_once": sorted(streamed) == sorted(sent),
            "redis_wrong_states": sum(mirrored.get(key) != position for key, position in positions.items()),
        }


def report(phase, **figures):
    print(json.dumps({"phase": phase, **figures, "load": round(os.getloadavg()[0], 1)}), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    defaults = {"sites": 500, "switches": 60, "backlog": 100_000, "rate": 100, "live-s": 30, "collectors": 1}
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--phases", nargs="+", default=["backlog", "live", "kills"])
    options = parser.parse_args()
    with ExitStack() as stack:
        run = Run(options, stack)
        for phase in options.phases:
            getattr(run, phase)()


if __name__ == "__main__":
    main()
