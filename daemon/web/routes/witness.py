"""The camera as a second witness: auxiliary contacts, confirmations, and point-to-point tests."""

import asyncio
from concurrent.futures import Future
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from daemon.clock import Moment
from daemon.switches.terms import End, Position
from daemon.web.bodies import Exact, Signed, Stamp, Time
from daemon.web.needs import Supervising
from daemon.web.roles import Engineer, Operator
from daemon.witness.confirmations import MAX_WITHIN_S, Outcome
from daemon.witness.testing import draft_test
from storage.records import Draft

routes = APIRouter(tags=["witness"])


class ContactReport(Signed):
    switch: Exact
    position: Position
    time: Time | None = Field(None, description="When the contact was read. Unset: now.")


class Contact(BaseModel):
    switch: str
    contact: Position
    time: Stamp
    age_s: float
    stale: bool


class Question(Signed):
    switch: Exact
    position: End
    within_s: float = Field(30, gt=0, le=MAX_WITHIN_S)


class Confirmation(BaseModel):
    id: str = Field(description="That of its event in the history.")
    time: Stamp
    subject: str
    expected: Position
    outcome: Outcome = Field(description="Go on with the sequence only if it is confirmed.")
    seen: Position | None
    reason: str | None
    asked_at: Stamp
    within_s: float
    frames_from: Stamp = Field(description="No frame that came earlier was used.")
    evidence: str | None
    by: str
    why: str | None


class Trial(Signed):
    switch: Exact
    position: Position


@routes.get("/contacts", response_model=list[Contact])
def contacts(supervisor: Supervising) -> Any:
    """Each auxiliary contact that has been reported since the start, with its age."""
    with supervisor.lock:
        return supervisor.desk.contacts.describe(Moment.present())


@routes.post("/contacts", status_code=204)
def report_contact(body: ContactReport, actor: Operator, supervisor: Supervising) -> None:
    """Says what a switch's auxiliary contact shows. Repeat it before it goes stale."""
    by, known = actor.name or body.by or "api", supervisor.desk.contacts
    supervisor.operate(lambda moment: known.report(body.switch, body.position, body.time, moment, by))


@routes.post("/confirm", response_model=Confirmation)
async def confirm(body: Question, actor: Operator, supervisor: Supervising) -> dict[str, object]:
    """Asks whether a switch is in a position within so long, and waits for the answer."""
    note, expected = actor.sign(body), Position(body.position)

    def ask() -> Future[Draft]:
        with supervisor.lock:
            cameras = supervisor.config.settings.cameras
            return supervisor.confirmations.ask(
                body.switch, expected, body.within_s, cameras, Moment.present(), **note
            )

    answer = await asyncio.wrap_future(await run_in_threadpool(ask))
    await run_in_threadpool(supervisor.operate, lambda _: [])  # it returns once the answer is stored
    return {"id": answer.id, "time": answer.time, **answer.details}


@routes.post("/test", status_code=204)
def send_test(body: Trial, actor: Engineer, supervisor: Supervising) -> None:
    """Sends a position, marked as a test, through every output."""
    note = actor.sign(body)
    supervisor.operate(
        lambda moment: [draft_test(supervisor.yard, body.switch, body.position, moment, **note)]
    )
    actor.record("test", note, switch=body.switch, position=body.position)
