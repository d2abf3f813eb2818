"""The keys in Redis. All of them can be made again from SQL."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from math import ceil
from typing import Any
from urllib.parse import urlsplit

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from daemon.config.links import Redis
from daemon.outputs.keeper import DeliveryError
from storage.database import NETWORK_WAIT_S, to_json
from storage.records import Event, plain

FIELDS = ("position", "quality", "reason", "since", "verified")


@dataclass(frozen=True, slots=True)
class Live:
    """News of one site's switches."""

    site: str
    states: Sequence[Mapping[str, Any]]
    whole: bool  # they are all of them
    lasts_s: float | None  # None if they are all invalid, which never goes stale


@contextmanager
def connected(settings: Redis) -> Iterator[redis.Redis]:
    url = urlsplit(settings.url.get_secret_value())
    username, password = settings.login(settings.url)
    client = redis.Redis(
        url.hostname or "",
        url.port or 6379,
        int(url.path.strip("/") or 0),
        username=username or None,
        password=password,
        ssl=url.scheme == "rediss",
        ssl_ca_certs=str(settings.ca_file) if settings.ca_file else None,
        socket_timeout=NETWORK_WAIT_S,
        retry=Retry(NoBackoff(), 0),  # a second try could add an event twice
        decode_responses=True,
    )
    try:
        with client:
            yield client
    except (redis.RedisError, UnicodeError) as error:
        raise DeliveryError(str(error)) from None


class Mirror:
    """A writer's place in the history lies in Redis too, and moves in one transaction with the stream."""

    def __init__(self, client: redis.Redis, settings: Redis, writer: str) -> None:
        self._client = client
        self._keep = settings.stream_events
        self._key = f"bladewatch/{writer}/cursor"
        self._cursor = ""

    def resume(self, id_at: Callable[[int], str | None], otherwise: Callable[[int], int]) -> int:
        """The number to go on from. `otherwise` gives one that leaves so many events."""
        self._cursor = str(self._client.get(self._key) or "")
        number, _, event_id = self._cursor.partition(" ")
        if number.isdecimal() and id_at(int(number)) == event_id:
            return int(number)
        self._cursor = "none"
        self._client.set(self._key, self._cursor)
        return otherwise(self._keep)

    def write(self, events: Sequence[tuple[Event, bool]], number: int, news: Sequence[Live]) -> None:
        """Each event comes with whether it filled a gap. `number` is the last one's."""
        cursor = f"{number} {events[-1][0]['id']}" if events else self._cursor
        with self._client.pipeline() as batch:
            batch.watch(self._key)  # type: ignore[no-untyped-call]
            if batch.get(self._key) != self._cursor:
                raise DeliveryError("it has lost its keys, and is filled again")
            batch.multi()
            for event, late in events:
                fields: Any = {"site": event["site"], "kind": event["kind"], "event": to_json(event)}
                batch.xadd("bladewatch/refills" if late else "bladewatch/events", fields, maxlen=self._keep)
            for live in news:
                key = f"bladewatch/{live.site}/state"
                if live.whole:
                    batch.delete(key)
                if live.states:
                    values = {
                        s["switch"]: to_json({name: plain(s[name]) for name in FIELDS}) for s in live.states
                    }
                    batch.hset(key, mapping=values)
                if live.lasts_s is not None:
                    batch.pexpire(key, ceil(1000 * live.lasts_s))
            if events:
                batch.set(self._key, cursor)
            batch.execute()
        self._cursor = cursor
