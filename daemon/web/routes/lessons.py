"""Teaching, and the report of what it has verified."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from daemon import workbench
from daemon.service.errands import errand
from daemon.switches.terms import ENDS, End
from daemon.web.bodies import Exact, Number, Stamp
from daemon.web.needs import AnyStation, OneSite, Supervising
from daemon.web.roles import Engineer
from daemon.web.routes.history import MAX_STEPS, is_operation
from daemon.web.routes.state import SwitchState, states
from daemon.web.routes.switches import OfSwitch
from storage import browsing
from storage.errors import StorageError
from storage.lessons import LessonBook

routes = APIRouter(tags=["commissioning"])


class Teaching(OfSwitch):
    position: End
    insist: bool = Field(False, description="Teaches closed although it reads as open.")


class Undoing(OfSwitch):
    number: Number


class Lesson(BaseModel):
    number: int
    position: str
    time: str
    by: str
    objection: str | None = Field(description="Why it is not in use.")


class EndCheck(BaseModel):
    verified: bool = Field(description="Taught with the present regions, view and model.")
    taught_at: str | None = None
    taught_by: str | None = None
    operated_at: str | None = Field(None, description="When it was last seen to travel to this end.")


class Checked(SwitchState):
    poles: list[str]
    sweep: bool = Field(description="Every pole has a sweep region.")
    ends: dict[str, EndCheck]


class Report(BaseModel):
    site: str
    time: Stamp
    config_sha256: str
    switches: list[Checked]


@routes.get("/lessons", response_model=list[Lesson])
def lessons(switch: Exact, _: Engineer, supervisor: Supervising) -> Any:
    """A switch's lessons, each checked anew against the model and those before it."""
    return errand(workbench.review_lessons, supervisor.channels.detector, supervisor.config, switch)


@routes.post("/lessons", status_code=204)
def teach(body: Teaching, actor: Engineer, supervisor: Supervising) -> None:
    """States the position that a switch is in now."""
    note, detector = actor.sign(body), supervisor.channels.detector
    errand(workbench.teach, detector, supervisor.config, body.switch, body.position, note["by"], body.insist)
    actor.record("teach", note, switch=body.switch, position=body.position, insist=body.insist)


@routes.post("/lessons/undo", status_code=204)
def undo_lesson(body: Undoing, actor: Engineer, supervisor: Supervising) -> None:
    """Takes a lesson back."""
    note = actor.sign(body)
    errand(workbench.undo_lesson, supervisor.channels.detector, supervisor.config, body.switch, body.number)
    actor.record("undo_lesson", note, switch=body.switch, number=body.number)


@routes.get("/report", response_model=Report)
def report(station: AnyStation, site: OneSite, supervisor: Supervising) -> dict[str, Any]:
    """For each switch, what is verified and what is not."""
    with station.connect() as connection:
        changes = browsing.newest(connection, browsing.Search(site, kinds=("position",)), MAX_STEPS)
    operated = {(e["switch"], e["position"]): e["time"] for e in reversed(changes) if is_operation(e)}
    with supervisor.lock:
        bays = {name: (bay.plan, dict(bay.verified)) for name, bay in supervisor.yard.bays.items()}
    rows = []
    for state in (state for state in states(station, site) if state["switch"] in bays):
        plan, verified = bays[name := state["switch"]]
        taught = _last_taught(LessonBook(station.data_dir, name))
        ends = {
            end: {"verified": all(end in verified.get(pole.id.pole, ()) for pole in plan)}
            | {"operated_at": operated.get((name, end)), **taught.get(end, {})}
            for end in ENDS
        }
        poles = [pole.id.pole for pole in plan]
        rows.append(state | {"poles": poles, "sweep": all(pole.sweep for pole in plan), "ends": ends})
    head = {"site": site, "time": datetime.now(UTC), "config_sha256": supervisor.config.sha256}
    return head | {"switches": rows}


def _last_taught(book: LessonBook) -> dict[str, dict[str, str]]:
    """By position, among the lessons that were given at the switch."""
    taught: dict[str, dict[str, str]] = {}
    for number in reversed(book.numbers()):
        with suppress(StorageError):
            lesson = book.read(number)
            if all(pole.view for pole in lesson.poles.values()):
                taught.setdefault(lesson.position, {"taught_at": lesson.time, "taught_by": lesson.by})
        if len(taught) == len(ENDS):
            break
    return taught
