"""What has happened: events by the page, as CSV and as they come, and the log of changes."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from io import StringIO
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import BaseModel, ConfigDict, Field

from daemon.spreadsheet import EXPORTED_COLUMNS, write_csv
from daemon.switches.terms import ENDS
from daemon.web.bodies import Exact, Number, Time
from daemon.web.needs import AnySite, AnyStation, OneSite
from daemon.web.roles import identify
from daemon.web.station import Station
from storage import browsing
from storage.browsing import Search
from storage.changes import changes_before
from storage.records import OF_STATE, Event

MAX_PAGE = 1000
MAX_STEPS = 2000
EXPORT_BATCH = 200
STREAM_POLL_S = 0.2

routes = APIRouter(tags=["history"])


class StoredEvent(BaseModel):
    """As in MQTT. Each kind has further fields."""

    model_config = ConfigDict(extra="allow")

    id: str
    site: str
    epoch: str
    seq: int
    kind: str
    time: str


class Page(BaseModel):
    events: list[StoredEvent]
    next: int | None = Field(description="The `before` of the next page. null on the last.")


class Step(BaseModel):
    time: str
    position: str | None
    quality: str
    reason: str | None


class Travel(BaseModel):
    time: str
    position: str = Field(description="The end that it went to.")
    travel_s: float


class Change(BaseModel):
    time: str
    action: str
    by: str
    why: str | None = None
    signed_in: bool = Field(description="false: `by` was taken on trust, from someone at the machine.")
    address: str | None = None
    details: dict[str, Any]


class Changes(BaseModel):
    changes: list[Change]
    next: int | None = Field(description="The `before` of the next page. null on the last.")


async def _search(
    station: AnyStation,
    site: AnySite,
    switch: Exact | None = None,
    kind: Exact | None = None,
    since: Time | None = None,
    until: Time | None = None,
) -> Search:
    if switch and site is None:
        raise HTTPException(422, "site: a switch needs its site")
    # All of a site's own history is its own, and the order of storing is then the fastest way through it.
    return Search(
        site if switch or kind or not station.site else None, switch, (kind,) if kind else (), since, until
    )


Searching = Annotated[Search, Depends(_search)]


@routes.get("/events", response_model=Page)
def events(
    station: AnyStation,
    search: Searching,
    before: Number | None = None,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
) -> dict[str, Any]:
    """A page of events, the last stored first."""
    with station.connect() as connection:
        numbers = browsing.number_range(connection, search)
        if before is not None:
            numbers = range(numbers.start, min(numbers.stop, before))
        found = browsing.page(connection, search, numbers, limit + 1)
    following = found[limit - 1][0] if len(found) > limit else None
    return {"events": [event for _, event in found[:limit]], "next": following}


@routes.get("/events.csv", response_class=StreamingResponse, responses={200: {"content": {"text/csv": {}}}})
def events_as_csv(station: AnyStation, search: Searching) -> StreamingResponse:
    """All the events that match, the first stored first."""
    with station.connect() as connection:
        numbers = browsing.number_range(connection, search)
    headers = {"Content-Disposition": 'attachment; filename="events.csv"'}
    return StreamingResponse(_csv(station, search, numbers), headers=headers, media_type="text/csv")


@routes.get("/timeline", response_model=list[Step])
def timeline(station: AnyStation, site: OneSite, switch: Exact, since: Time) -> list[Event]:
    """How a switch stood at that time, and each change since; but at most the last 2,000."""
    search = Search(site, switch, OF_STATE)
    with station.connect() as connection:
        steps = browsing.newest(connection, replace(search, since=since), MAX_STEPS)
        if len(steps) < MAX_STEPS:
            steps += browsing.newest(connection, replace(search, until=since - timedelta(milliseconds=1)), 1)
    return steps[::-1]


@routes.get("/travels")
def travels(station: AnyStation, site: OneSite, switch: Exact) -> list[Travel]:
    """How long a switch took from end to end, among its last 2,000 changes of position."""
    with station.connect() as connection:
        found = browsing.newest(connection, Search(site, switch, ("position",)), MAX_STEPS)
    return [
        Travel(time=event["time"], position=event["position"], travel_s=_travel_s(event))
        for event in reversed(found)
        if is_operation(event)
    ]


@routes.get("/stream", response_class=EventSourceResponse)
async def stream(
    request: Request,
    station: AnyStation,
    site: OneSite,
    after: Annotated[Number | None, Query(description="An event's number. By default, the newest.")] = None,
    last_event_id: Annotated[Number | None, Header()] = None,
    for_s: Annotated[float, Query(gt=0, le=86400, description="Then it ends.")] = 3600,
) -> AsyncIterator[ServerSentEvent]:
    """A site's events as they happen, as server-sent events. Each one's `id` is its number."""
    newest = await run_in_threadpool(station.last_number)
    number = min(next(n for n in (last_event_id, after, newest) if n is not None), newest)
    yield ServerSentEvent(id=str(number), retry=1000)  # so that a client resumes from here
    until = time.monotonic() + for_s
    while time.monotonic() < until and identify(request):
        found, number = await run_in_threadpool(station.events_after, site, number, EXPORT_BATCH)
        for own_number, event in found:
            yield ServerSentEvent(data=event, id=str(own_number))
        await asyncio.sleep(0 if found else STREAM_POLL_S)


@routes.get("/changes", response_model=Changes)
def changes(station: AnyStation, before: Number | None = None) -> dict[str, Any]:
    """A page of what people have changed, the newest first."""
    found, following = changes_before(station.data_dir, before)
    return {"changes": found, "next": following}


def is_operation(event: Event) -> bool:
    """It was watched all the way from one end to the other."""
    return bool(event.get("started_at")) and event["position"] in ENDS and event.get("previous") in ENDS


def _travel_s(event: Event) -> float:
    return (
        datetime.fromisoformat(event["time"]) - datetime.fromisoformat(event["started_at"])
    ).total_seconds()


def _csv(station: Station, search: Search, numbers: range) -> Iterator[str]:
    """No transaction outlasts a batch: one that waited for a slow client would let SQLite's log grow."""
    yield "\ufeff" + ",".join(EXPORTED_COLUMNS) + "\r\n"  # without the mark, Excel does not read it as UTF-8
    while True:
        with station.connect() as connection:
            found = browsing.page(connection, search, numbers, EXPORT_BATCH, newest_first=False)
        if not found:
            return
        text = StringIO()
        write_csv(text, EXPORTED_COLUMNS, (event for _, event in found), heading=False)
        yield text.getvalue()
        numbers = range(found[-1][0] + 1, numbers.stop)
