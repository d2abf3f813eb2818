"""Auxiliary contacts. They are compared with what the camera reports, and never change it."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from pydantic import AwareDatetime, BaseModel, ConfigDict

from daemon.alarms.conditions import Condition, alarming
from daemon.alarms.kinds import Alarm
from daemon.clock import Moment
from daemon.config.links import Contacts as Limits
from daemon.errors import InputError
from daemon.outputs.inbox import parse
from daemon.switches.switch import Switch
from daemon.switches.terms import Position, Quality
from daemon.switches.yard import Yard
from daemon.witness.naming import bay_named
from storage.records import Draft, stamp

AHEAD_S = 5.0  # that a sender's clock may be
SAME_TIME_S = 0.05  # one stamp, read twice against the two clocks, does not come out quite the same
MAX_HEARD = 10_000


class Published(BaseModel):
    """It needs its time, because a bridge passes on an old retained message as if it were new."""

    model_config = ConfigDict(defer_build=True, strict=True)

    position: Position
    time: AwareDatetime


@dataclass(slots=True)
class Contact:
    position: Position
    at: float  # when that was last true
    disagreeing_since: float | None = None


class Contacts:
    def __init__(self, yard: Yard) -> None:
        self.settings = Limits.model_construct()
        self._yard = yard
        self._known: dict[str, Contact] = {}
        self._heard: deque[tuple[str, Position, float]] = deque(maxlen=MAX_HEARD)

    def hear(self, topic: str, payload: bytes) -> None:
        """The only method that needs no lock."""
        switch, message = topic.rpartition("/")[2], parse(Published, payload)
        bay_named(self._yard, switch)
        self._heard.append((switch, message.position, self._dated(message.time, Moment.present())))

    def take_heard(self, moment: Moment) -> list[Draft]:
        drafts = []
        while self._heard:
            with suppress(InputError):  # a reload has taken the switch away, or a later report has passed it
                drafts += self._take(*self._heard.popleft(), moment, "mqtt")
        return drafts

    def report(
        self, switch: str, position: Position, time: datetime | None, moment: Moment, by: str
    ) -> list[Draft]:
        return self._take(switch, position, self._dated(time or moment.wall, moment), moment, by)

    def describe(self, moment: Moment) -> list[dict[str, object]]:
        return [
            {
                "switch": switch,
                "contact": contact.position,
                "time": stamp(moment.stamp(contact.at)),
                "age_s": round(moment.now - contact.at, 1),
                "stale": self._stale(contact, moment.now),
            }
            for switch, contact in self._known.items()
        ]

    def conditions(self, now: float) -> Iterator[Condition]:
        """It forgets the contact of a switch that is gone or out of service."""
        bays = self._yard.bays
        self._known = {
            name: one for name, one in self._known.items() if name in bays and alarming(bays[name])
        }
        for name, contact in self._known.items():
            yield (Alarm.CONTACT_STALE, name), self._stale(contact, now)
            yield (Alarm.CONTACT_MISMATCH, name), self._mismatch(contact, bays[name].switch, now)

    def _mismatch(self, contact: Contact, switch: Switch, now: float) -> str | bool | None:
        """It takes two witnesses to raise the alarm, and two to clear it."""
        if self._stale(contact, now) or switch.quality is Quality.INVALID:
            contact.disagreeing_since = None
            return None
        if switch.quality is not Quality.GOOD:
            return None
        if contact.position is switch.position:
            contact.disagreeing_since = None
            return False
        if contact.disagreeing_since is None:
            contact.disagreeing_since = now
        if now - contact.disagreeing_since < self.settings.mismatch_s:
            return None
        return f"the contact says {contact.position}, and the camera sees {switch.position}"

    def _stale(self, contact: Contact, now: float) -> bool:
        return now - contact.at >= self.settings.stale_after_s

    def _dated(self, time: datetime, moment: Moment) -> float:
        age_s = moment.now - moment.at(time)
        if not -AHEAD_S <= age_s < self.settings.stale_after_s:
            when = f"{age_s:.0f} s old" if age_s > 0 else f"{-age_s:.0f} s in the future"
            raise InputError(f"time: that is {when}; send the present time, and check both clocks")
        return moment.now - max(age_s, 0)

    def _take(self, switch: str, position: Position, at: float, moment: Moment, by: str) -> list[Draft]:
        if not alarming(bay_named(self._yard, switch)):
            return []
        before = self._known.get(switch)
        if before and at < before.at - SAME_TIME_S:
            raise InputError("time: a later report has come already")
        self._known[switch] = Contact(position, at, before.disagreeing_since if before else None)
        if before and before.position is position:
            return []
        details = {"subject": switch, "contact": position, "previous_contact": before and before.position}
        return [Draft("contact", moment.stamp(at), details | {"by": by})]
