"""The alarm desk: weighs the daemon's own health and the contacts, and takes the operators' actions."""

from collections.abc import Iterator, Sequence

from daemon.alarms import conditions
from daemon.alarms.board import Board, Key
from daemon.alarms.kinds import FIXED_SUBJECTS, OF_CAMERAS, OF_SWITCHES, Alarm
from daemon.clock import ClockCheck, Moment, kernel_is_synchronised
from daemon.config.settings import Settings
from daemon.outputs.inbox import Inbox
from daemon.outputs.mqtt import MqttOutput
from daemon.outputs.output import Output
from daemon.service.processes import Child
from daemon.switches.yard import Yard
from daemon.witness.contacts import Contacts
from daemon.witness.naming import bay_named
from storage.journal import Journal
from storage.records import Draft

TROUBLE_AFTER_S = 10.0  # a broker, a database or the detector may be away this long without an alarm
MASTER_LOST_AFTER_S = 60.0  # a master may wait 30 s between its tries
OUTPUT_ALARMS = {
    FIXED_SUBJECTS[alarm]: alarm
    for alarm in (Alarm.BROKER_TROUBLE, Alarm.DATABASE_TROUBLE, Alarm.REDIS_TROUBLE)
}
OF_OUTPUTS = (*OUTPUT_ALARMS.values(), Alarm.MASTER_LOST)


class Desk:
    def __init__(
        self, yard: Yard, journal: Journal, outputs: Sequence[Output], detector: Child, start: Moment
    ) -> None:
        self.board = Board(journal.opened.alarms, start)
        self.config_trouble: str | bool = False
        self.clock_trusted = False
        self.contacts = Contacts(yard)
        self.inbox = next((output.inbox for output in outputs if isinstance(output, MqttOutput)), Inbox())
        self.inbox.listen("contacts", {f"bladewatch/{journal.site}/contact/+": self.contacts.hear})
        self._yard = yard
        self._journal = journal
        self._outputs = {output.name: output for output in outputs}
        self._detector = detector
        self._start = start
        self._clock = ClockCheck(start)
        self._damage_told: str | None = None

    def review(self, moment: Moment) -> list[Draft]:
        drafts = self.board.expire(moment) + self.contacts.take_heard(moment)
        of_yard = (*conditions.of_yard(self._yard, moment.now), *self.contacts.conditions(moment.now))
        for key, condition in (*self._of_daemon(moment), *of_yard):
            drafts += self.board.set(key, condition, moment)
        return drafts

    def follow_settings(self, settings: Settings, moment: Moment) -> list[Draft]:
        """Applies what is out of service, and clears the alarms of what is no longer there."""
        self.contacts.settings = settings.contacts
        for name, bay in self._yard.bays.items():
            bay.switch.in_service = not self.board.is_active((Alarm.OUT_OF_SERVICE, name))
        gone = [
            (alarm, subject)
            for alarm, subject in self.board.active()
            if (alarm in OF_CAMERAS and subject not in (*self._yard.poles, *settings.thermal))
            or (alarm in OF_OUTPUTS and subject not in self._outputs)
            or (alarm in (*OF_SWITCHES, Alarm.OUT_OF_SERVICE) and subject not in self._yard.bays)
        ]
        return [draft for key in gone for draft in self.board.set(key, False, moment)]

    def set_service(self, switch: str, in_service: bool, moment: Moment, **note: str) -> list[Draft]:
        bay_named(self._yard, switch).switch.in_service = in_service
        condition = not in_service and (note.get("why") or True)
        return self.board.set((Alarm.OUT_OF_SERVICE, switch), condition, moment, **note)

    def _of_daemon(self, moment: Moment) -> Iterator[conditions.Condition]:
        synchronised = kernel_is_synchronised()
        clock = self._clock.trouble(moment, synchronised)
        self.clock_trusted = clock is False
        yield _own(Alarm.CLOCK_TROUBLE), clock
        yield _own(Alarm.CONFIG_REJECTED), self.config_trouble
        yield _own(Alarm.STORAGE_TROUBLE), self._journal.trouble or False

        # It is an occurrence, not a condition: it clears at once, and stays listed until acknowledged.
        aside = self._journal.set_aside
        yield _own(Alarm.HISTORY_DAMAGED), aside != self._damage_told and f"it is kept as {aside}"
        self._damage_told = aside

        heard_at = self._detector.heard_at
        silent = moment.now - (heard_at or self._start.now) > TROUBLE_AFTER_S
        yield _own(Alarm.DETECTOR_TROUBLE), silent or (False if heard_at else None)

        for name, output in self._outputs.items():
            alarm = OUTPUT_ALARMS.get(name, Alarm.MASTER_LOST)  # a master is named by its address
            patience_s = TROUBLE_AFTER_S if name in OUTPUT_ALARMS else MASTER_LOST_AFTER_S
            if output.delivering:
                yield (alarm, name), False
            elif (trouble := output.trouble) and moment.now - trouble[0] > patience_s:
                yield (alarm, name), trouble[1]


def _own(alarm: Alarm) -> Key:
    return alarm, FIXED_SUBJECTS[alarm]
