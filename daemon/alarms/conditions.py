"""Which alarms the yard calls for. After a restart a condition is None until it is known again."""

from collections.abc import Iterator

from daemon.alarms.board import Key
from daemon.alarms.kinds import OF_SWITCHES, Alarm
from daemon.switches.pole import Pole
from daemon.switches.terms import ENDS, Position, Quality, Reason
from daemon.switches.yard import Bay, Yard

Condition = tuple[Key, str | bool | None]

WITH_PICTURES = {Reason.UNREADABLE, Reason.VIEW_OBSCURED, Reason.VIEW_MOVED, Reason.VIEW_AWAY}


def alarming(bay: Bay) -> bool:
    return bay.switch.in_service and not bay.switch.provisional


def of_yard(yard: Yard, now: float) -> Iterator[Condition]:
    for name, bay in yard.bays.items():
        conditions = _of_switch(bay, now) if alarming(bay) else dict.fromkeys(OF_SWITCHES, False)
        yield from (((alarm, name), condition) for alarm, condition in conditions.items())
    for camera, switches in yard.poles.items():
        watched = [(yard.bays[name], pole) for name, poles in switches.items() for pole in poles]
        yield from (((alarm, camera), condition) for alarm, condition in _of_camera(watched, now).items())


def _of_switch(bay: Bay, now: float) -> dict[Alarm, str | bool | None]:
    switch = bay.switch
    poles = switch.poles
    at_an_end = switch.established and switch.position in ENDS
    overdue = [name for name, pole in poles.items() if pole.overdue]
    unreadable = [
        n
        for n, p in poles.items()
        if _lapsed(bay, p, now) and p.cause in (Reason.UNREADABLE, Reason.VIEW_AWAY)
    ]
    ends = ", ".join(f"{name} {pole.held or 'unknown'}" for name, pole in poles.items())
    all_at_ends = all(pole.at_rest and pole.held in ENDS for pole in poles.values())
    return {
        Alarm.POLE_DISCREPANCY: _when(
            switch.established and switch.position is Position.BAD and ends, at_an_end
        ),
        Alarm.TRAVEL_TIMEOUT: _when(_name(overdue), all_at_ends),
        Alarm.POLE_UNSEEN: _when(switch.partly_unseen, all(pole.at_rest for pole in poles.values())),
        Alarm.CHATTER: _when(switch.chattering(now), switch.established),
        Alarm.SWITCH_UNREADABLE: _when(_name(unreadable), switch.quality is not Quality.INVALID),
    }


def _of_camera(watched: list[tuple[Bay, Pole]], now: float) -> dict[Alarm, str | bool | None]:
    """One alarm for the camera, however many switches it shows."""
    causes = {pole.cause or Reason.CAMERA_LOST for bay, pole in watched if _lapsed(bay, pole, now)}
    lost = sorted(causes - WITH_PICTURES - {Reason.DETECTOR_DOWN})
    reading = any(
        pole.confirmed and pole.cause is None and now < pole.valid_until(now) for _, pole in watched
    )
    pictures = reading or any(pole.cause in WITH_PICTURES for _, pole in watched)
    return {
        Alarm.CAMERA_LOST: _when(not pictures and bool(lost) and lost[0], pictures),
        Alarm.VIEW_MOVED: _when(any(pole.displaced for _, pole in watched), reading),
        Alarm.VIEW_OBSCURED: _when(Reason.VIEW_OBSCURED in causes, reading),
    }


def _lapsed(bay: Bay, pole: Pole, now: float) -> bool:
    return now >= max(pole.valid_until(now), bay.watched_since + pole.timers.invalid_after_s)


def _name(poles: list[str]) -> str | bool:
    return bool(poles) and "pole " + ", ".join(poles)


def _when(raised: str | bool, cleared: bool) -> str | bool | None:
    """Between the two it stays as it is, so that it does not flap."""
    return raised or (False if cleared else None)
