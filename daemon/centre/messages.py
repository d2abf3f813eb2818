"""Checks what the sites publish. No message may stop the collector, or break a view."""

import re
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import lru_cache, partial
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from pydantic_core import from_json

from daemon.config.values import MAX_NAME_LENGTH, check_name
from daemon.errors import InputError
from daemon.outputs.answers import MAX_SEQ, Range
from daemon.outputs.inbox import first_problem
from daemon.switches.terms import Position, Quality
from storage.collecting import Beat, Intake
from storage.records import MISSING, SILENT, Event

MAX_MESSAGE_BYTES = 4_000_000
MAX_EVENT_BYTES = 100_000
AHEAD, BEHIND = timedelta(seconds=5), timedelta(seconds=10)  # for a heartbeat to count as fresh
NUL = re.compile(rb"(?<!\\)(?:\\\\)*\\u0000")  # which PostgreSQL cannot hold

Step = Callable[[Intake], None]


def _real_time(text: str) -> str:
    datetime.fromisoformat(text)
    return text


Stamp = Annotated[
    str,
    StringConstraints(pattern=r"^(19|2[0-9])[0-9]{2}-[0-9-]{5}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z$"),
    AfterValidator(_real_time),
]
Word = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME_LENGTH)]
Epoch = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,64}$")]


class Checked(BaseModel):
    """Fields of other releases pass through."""

    model_config = ConfigDict(strict=True)


class Standing(Checked):
    switch: Word
    position: Annotated[Position, Field(strict=False)] | None
    quality: Quality = Field(strict=False)
    reason: Word | None = None
    verified: bool
    since: Stamp | None = None
    valid_until: Stamp | None = None
    last_seen_at: Stamp | None = None


class State(Standing):
    as_of: Stamp


class Alarm(Checked):
    alarm: Word
    subject: Word
    priority: Word
    active: bool
    acknowledged: bool
    detail: str | None = None
    raised_at: Stamp
    shelved_until: Stamp | None = None


class AnyEvent(Checked):
    id: Word
    site: str
    epoch: Epoch
    seq: int = Field(ge=1, le=MAX_SEQ)
    kind: Word
    time: Stamp


class StateEvent(AnyEvent, Standing):
    started_at: Stamp | None = None
    confirmed_at: Stamp | None = None
    while_unobserved: bool | None = None


class AlarmEvent(AnyEvent, Alarm):
    pass


class Heartbeat(Checked):
    time: Stamp
    epoch: Epoch
    seq: int = Field(ge=0, le=MAX_SEQ)
    digest: Word


class Answer(Heartbeat):
    asked_at: Stamp
    states: list[State] | None = None
    alarms: list[Alarm] = []


class Refill(Range):
    events: list[dict[str, Any]]


KINDS: dict[str, type[AnyEvent]] = {"position": StateEvent, "quality": StateEvent, "alarm": AlarmEvent}


def read(topic: str, payload: bytes | bytearray, now: datetime, *, retained: bool) -> tuple[str, Step]:
    """The site, and what to do with its message. The broker's ACL vouches for the site in the topic."""
    _, site, *levels = topic.split("/")
    if len(payload) > (most := MAX_EVENT_BYTES if levels[0] == "event" else MAX_MESSAGE_BYTES):
        raise InputError(f"it is over the limit of {most:,} bytes")
    if b"\\u0000" in payload and NUL.search(payload):
        raise InputError("it holds a NUL character")
    try:
        document = from_json(payload)
        if not isinstance(document, dict):
            raise InputError("it is no JSON object")
        if levels[0] == "event":
            return _checked_name(site), partial(Intake.event, event=_event(site, document))
        return _checked_name(site), _news(site, levels, document, now, retained)
    except ValidationError as error:
        raise InputError(first_problem(error)) from None
    except ValueError as error:
        raise InputError(str(error)) from None


_checked_name = lru_cache(10_000)(check_name)


def _event(site: str, document: Event) -> Event:
    KINDS.get(str(document.get("kind")), AnyEvent).model_validate(document)
    if document["site"] != site:
        raise InputError("it names another site than its topic does")
    return document


def _news(site: str, levels: list[str], document: dict[str, Any], now: datetime, retained: bool) -> Step:
    if levels == ["answer", "refill"]:
        refill = Refill.model_validate(document)
        events = [event for event in refill.events if _is_sound(site, event)]  # the others count as lost
        return lambda intake: intake.refill(site, refill.epoch, refill.first_seq, refill.last_seq, events)
    if document.get("online") is not True or document.get("stuck"):
        return lambda intake: intake.distrust(site, SILENT)
    if "epoch" not in document:
        return lambda intake: intake.distrust(site, MISSING)
    if levels == ["answer", "states"]:
        answer = Answer.model_validate(document)
        rows = answer.model_dump(include={"states", "alarms"})
        beat = _beat(
            answer,
            answer.asked_at,
            now,
            retained,
            None if answer.states is None else (rows["states"], rows["alarms"]),
        )
    else:
        status = Heartbeat.model_validate(document)
        beat = _beat(status, status.time, now, retained, None)
    return lambda intake: intake.beat(site, beat)


def _beat(message: Heartbeat, dated: str, now: datetime, retained: bool, whole: Any) -> Beat:
    time = datetime.fromisoformat(dated)
    fresh = not retained and now - BEHIND <= time <= now + AHEAD
    return Beat(message.epoch, message.seq, message.digest, min(time, now) if fresh else None, whole)


def _is_sound(site: str, event: Event) -> bool:
    try:
        return bool(_event(site, event))
    except (ValidationError, InputError):
        return False
