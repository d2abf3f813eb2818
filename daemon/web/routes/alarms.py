"""What an operator does: acknowledges and shelves alarms, and takes a switch out of service."""

from fastapi import APIRouter

from daemon.alarms.kinds import Alarm
from daemon.web.bodies import Exact, Signed, Text, Time
from daemon.web.needs import Supervising
from daemon.web.roles import Operator

routes = APIRouter(tags=["alarms"])


class AlarmAction(Signed):
    alarm: Alarm
    subject: Exact


class Shelving(AlarmAction):
    why: Text
    until: Time


class Service(Signed):
    switch: Exact
    in_service: bool


@routes.post("/alarms/acknowledge", status_code=204)
def acknowledge(body: AlarmAction, actor: Operator, supervisor: Supervising) -> None:
    """Says that someone has seen an alarm."""
    note, board = actor.sign(body), supervisor.desk.board
    supervisor.operate(lambda moment: board.acknowledge((body.alarm, body.subject), moment, **note))
    actor.record("acknowledge", note, alarm=body.alarm, subject=body.subject)


@routes.post("/alarms/shelve", status_code=204)
def shelve(body: Shelving, actor: Operator, supervisor: Supervising) -> None:
    """Sets an alarm aside until a time."""
    note, board = actor.sign(body), supervisor.desk.board
    supervisor.operate(lambda moment: board.shelve((body.alarm, body.subject), body.until, moment, **note))
    actor.record("shelve", note, alarm=body.alarm, subject=body.subject, until=body.until)


@routes.post("/alarms/unshelve", status_code=204)
def unshelve(body: AlarmAction, actor: Operator, supervisor: Supervising) -> None:
    """Ends a shelving early."""
    note, board = actor.sign(body), supervisor.desk.board
    supervisor.operate(lambda moment: board.unshelve((body.alarm, body.subject), moment, **note))
    actor.record("unshelve", note, alarm=body.alarm, subject=body.subject)


@routes.post("/service", status_code=204)
def service(body: Service, actor: Operator, supervisor: Supervising) -> None:
    """Takes a switch out of service, or returns it."""
    note, desk = actor.sign(body), supervisor.desk
    supervisor.operate(lambda moment: desk.set_service(body.switch, body.in_service, moment, **note))
    actor.record("return_to_service" if body.in_service else "take_out_of_service", note, switch=body.switch)
