"""The API for alarms and for taking a switch out of service."""

from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter
from pydantic import AwareDatetime, BaseModel, ConfigDict, StringConstraints

from daemon.alarms.kinds import Alarm
from daemon.service.supervisor import Supervisor
from storage.records import plain

Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=r"^\P{Cc}*$")
]


class Signed(BaseModel):
    model_config = ConfigDict(extra="forbid")

    by: Text
    why: Text | None = None

    @property
    def note(self) -> dict[str, str]:
        return self.model_dump(include={"by", "why"}, exclude_none=True)


class AlarmAction(Signed):
    alarm: Alarm
    subject: Text


class Shelving(AlarmAction):
    why: Text
    until: AwareDatetime


class Service(Signed):
    switch: Text
    in_service: bool


def router(supervisor: Supervisor) -> APIRouter:
    routes = APIRouter()
    desk, board = supervisor.desk, supervisor.desk.board

    @routes.get("/alarms")
    def listed() -> list[dict[str, object]]:
        """The alarms that are active, unacknowledged or shelved, the most urgent first."""
        with supervisor.lock:
            return [{key: plain(value) for key, value in asdict(one).items()} for one in board.listed()]

    @routes.post("/alarms/acknowledge", status_code=204)
    def acknowledge(body: AlarmAction) -> None:
        supervisor.operate(lambda moment: board.acknowledge((body.alarm, body.subject), moment, **body.note))

    @routes.post("/alarms/shelve", status_code=204)
    def shelve(body: Shelving) -> None:
        supervisor.operate(
            lambda moment: board.shelve((body.alarm, body.subject), body.until, moment, **body.note)
        )

    @routes.post("/alarms/unshelve", status_code=204)
    def unshelve(body: AlarmAction) -> None:
        supervisor.operate(lambda moment: board.unshelve((body.alarm, body.subject), moment, **body.note))

    @routes.post("/service", status_code=204)
    def service(body: Service) -> None:
        """Takes a switch out of service, or returns it."""
        supervisor.operate(lambda moment: desk.set_service(body.switch, body.in_service, moment, **body.note))

    return routes
