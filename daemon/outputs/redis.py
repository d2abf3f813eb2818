"""Keeps a site's live state and its newest events in Redis."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial

from daemon.config.links import Redis
from daemon.outputs.mirror import Live, Mirror, connected
from daemon.outputs.output import Deliver, Delivery, Output
from daemon.switches.terms import Quality
from storage.journal import Journal
from storage.records import State

GRACE_S = 1.0  # for the daemon to say itself that a switch has lapsed


class RedisOutput(Output):
    def __init__(self, settings: Redis, journal: Journal) -> None:
        super().__init__("redis", journal, from_start=False, owed=False)
        self._settings = settings

    @contextmanager
    def connect(self) -> Iterator[Deliver]:
        with connected(self._settings) as client:
            mirror, last = Mirror(client, self._settings, self.journal.site), self.journal.snapshot().number
            self.journal.acknowledge(self.name, mirror.resume(self._id_at, lambda keep: max(last - keep, 0)))
            yield partial(self._deliver, mirror)

    def _id_at(self, number: int) -> str | None:
        return next((event["id"] for _, event in self.journal.after(number - 1, 1)), None)

    def _deliver(self, mirror: Mirror, delivery: Delivery) -> None:
        news = [self._live(delivery.snapshot.states)] if delivery.snapshot and delivery.changed else []
        mirror.write([(event, False) for event in delivery.events], delivery.number, news)

    def _live(self, states: Sequence[State]) -> Live:
        """The key lasts as long as the first state to lapse."""
        ends = [
            state.valid_until for state in states if state.quality != Quality.INVALID and state.valid_until
        ]
        lasts_s = (min(ends) - datetime.now(UTC)).total_seconds() + GRACE_S if ends else None
        return Live(self.journal.site, [state.payload() for state in states], True, lasts_s)
