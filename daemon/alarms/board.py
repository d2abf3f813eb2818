"""The life of each alarm: raised once, cleared once, acknowledged or shelved by a person."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from daemon.alarms.kinds import Action, Alarm, Priority
from daemon.clock import Moment
from daemon.errors import InputError
from storage.records import Draft

MAX_SHELVE = timedelta(days=30)

Key = tuple[Alarm, str]


@dataclass(frozen=True, slots=True)
class Standing:
    alarm: Alarm
    subject: str
    priority: Priority
    active: bool
    acknowledged: bool
    raised_at: datetime
    detail: str | None  # of its raising
    shelved_until: datetime | None = None

    @property
    def listed(self) -> bool:
        """One that has cleared stays on the list until someone has seen it."""
        return self.active or not self.acknowledged or self.shelved_until is not None


class Board:
    """Each method returns the events that it causes."""

    def __init__(self, stored: Iterable[Mapping[str, Any]], moment: Moment) -> None:
        self._alarms: dict[Key, Standing] = {}
        for row in stored:
            one = Standing(**{**row, "alarm": Alarm(row["alarm"]), "priority": Priority(row["priority"])})
            self._alarms[one.alarm, one.subject] = one
        # Monotonic, so that a step of the clock neither ends a shelving nor prolongs it.
        self._shelved = {
            key: moment.at(min(one.shelved_until, moment.wall + MAX_SHELVE))
            for key, one in self._alarms.items()
            if one.shelved_until
        }

    def listed(self) -> list[Standing]:
        order = list(Priority)
        listed = (one for one in self._alarms.values() if one.listed)
        return sorted(listed, key=lambda one: (order.index(one.priority), one.raised_at))

    def active(self) -> list[Key]:
        return [key for key, one in self._alarms.items() if one.active]

    def is_active(self, key: Key) -> bool:
        return key in self._alarms and self._alarms[key].active

    def set(self, key: Key, condition: str | bool | None, moment: Moment, **note: str) -> list[Draft]:
        """Text or True raises it, False clears it, and None (not known) leaves it as it is."""
        if condition is None or bool(condition) == self.is_active(key):
            return []
        before = self._alarms.get(key)
        if before and not condition:
            return self._change(replace(before, active=False), Action.CLEARED, moment, note)
        detail = condition if isinstance(condition, str) else None
        shelved_until = before.shelved_until if before else None
        by_hand = "by" in note  # its author has seen it
        raised = Standing(*key, key[0].priority, True, by_hand, moment.wall, detail, shelved_until)
        return self._change(raised, Action.RAISED, moment, note)

    def acknowledge(self, key: Key, moment: Moment, **note: str) -> list[Draft]:
        one = self._listed(key)
        if one.acknowledged:
            return []
        return self._change(replace(one, acknowledged=True), Action.ACKNOWLEDGED, moment, note)

    def shelve(self, key: Key, until: datetime, moment: Moment, **note: str) -> list[Draft]:
        one = self._listed(key)
        if not moment.wall < until <= moment.wall + MAX_SHELVE:
            raise InputError(f"until: give a time within the next {MAX_SHELVE.days} days")
        self._shelved[key] = moment.at(until)
        return self._change(replace(one, shelved_until=until), Action.SHELVED, moment, note)

    def unshelve(self, key: Key, moment: Moment, **note: str) -> list[Draft]:
        one = self._listed(key)
        if self._shelved.pop(key, None) is None:
            return []
        return self._change(replace(one, shelved_until=None), Action.UNSHELVED, moment, note)

    def expire(self, moment: Moment) -> list[Draft]:
        over = [key for key, until in self._shelved.items() if moment.now >= until]
        return [draft for key in over for draft in self.unshelve(key, moment)]

    def _listed(self, key: Key) -> Standing:
        if key not in self._alarms or not self._alarms[key].listed:
            raise InputError(
                f'no {key[0]} alarm stands for "{key[1]}"; `bladewatch alarms list` shows those that do'
            )
        return self._alarms[key]

    def _change(self, one: Standing, action: Action, moment: Moment, note: Mapping[str, str]) -> list[Draft]:
        self._alarms[one.alarm, one.subject] = one
        author = {"by": note.get("by"), "why": note.get("why")}
        return [Draft("alarm", moment.wall, {"action": action, **asdict(one), **author})]
