"""Answers "is it open, within so long?", from frames taken after the question and from nothing else."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field
from enum import StrEnum, auto
from math import inf
from uuid import uuid4

from daemon.cameras.messages import Observation
from daemon.clock import Moment
from daemon.config.settings import Camera
from daemon.errors import InputError
from daemon.switches.switch import Switch
from daemon.switches.terms import ENDS, Position, Quality, Reason
from daemon.switches.yard import Bay, Yard
from daemon.witness.naming import bay_named
from storage.records import Draft

MAX_WITHIN_S = 600
MAX_QUESTIONS = 100
WAKE_S = 4.0


class Outcome(StrEnum):
    CONFIRMED = auto()
    CONTRADICTED = auto()
    INCOMPLETE = auto()
    CANNOT_JUDGE = auto()


@dataclass(slots=True)
class Question:
    name: str
    expected: Position
    within_s: float
    asked: Moment
    note: Mapping[str, str]
    bay: Bay
    counts_from: Mapping[str, float]  # by camera; an earlier frame may have been taken before the question
    fresh: Switch  # a state machine that knows nothing from before
    woken_at: float = -inf
    answer: Future[Draft] = field(default_factory=Future)

    def see(self, camera: str, observation: Observation) -> None:
        if not self.counts_from.get(camera, inf) <= observation.at <= self.asked.now + self.within_s:
            return
        for plan in self.bay.plan:
            if plan.camera == camera and (sighting := observation.sightings.get(plan.id)):
                self.fresh.poles[plan.id.pole].see(sighting)
        self.fresh.weigh()

    def verdict(self, now: float) -> tuple[Outcome, Reason | None]:
        """As things stand. The switch's own quality can withhold an answer, but never give one."""
        fresh, own = self.fresh, self.bay.switch
        fresh.age(now)
        if own.quality is not Quality.GOOD and own.reason is not Reason.IN_TRAVEL:
            return Outcome.CANNOT_JUDGE, own.reason
        poles = fresh.poles.values()
        if any(now - pole.seen_at >= fresh.timers.questionable_after_s for pole in poles):
            return Outcome.CANNOT_JUDGE, next((pole.cause for pole in poles if pole.cause), Reason.LATE)
        agreed = fresh.quality is own.quality is Quality.GOOD and fresh.position is own.position
        if agreed and fresh.position not in ENDS:
            return Outcome.INCOMPLETE, None
        if agreed and all(pole.settled for pole in poles):
            return Outcome.CONFIRMED if fresh.position is self.expected else Outcome.CONTRADICTED, None
        if Reason.IN_TRAVEL in (own.reason, fresh.reason):
            return Outcome.INCOMPLETE, Reason.IN_TRAVEL
        return Outcome.CANNOT_JUDGE, Reason.UNREADABLE


class Confirmations:
    """`confirmed` is answered as soon as it holds. Any other answer waits for the time to run out."""

    def __init__(
        self, yard: Yard, gather: Callable[[str, str], str], wake: Callable[[str, float], None]
    ) -> None:
        """`gather` stores a switch's evidence for an event. `wake` has it judged closely until a time."""
        self._yard = yard
        self._gather = gather
        self._wake = wake
        self._open: list[Question] = []

    def ask(
        self,
        switch: str,
        expected: Position,
        within_s: float,
        cameras: Mapping[str, Camera],
        moment: Moment,
        **note: str,
    ) -> Future[Draft]:
        bay = bay_named(self._yard, switch)
        if len(self._open) >= MAX_QUESTIONS:
            raise InputError(
                f"{MAX_QUESTIONS} questions are open, which is the limit; wait for their answers"
            )
        delays_s = {pole.camera: cameras[pole.camera].delay_s for pole in bay.plan}
        if within_s <= (least_s := max(delays_s.values()) + bay.switch.timers.confirm_s):
            raise InputError(f"within_s: allow more than {least_s:g} s, the camera's delay_s plus confirm_s")
        counts_from = {camera: moment.now + delay_s for camera, delay_s in delays_s.items()}
        fresh = Switch(bay.switch.poles, bay.switch.timers)
        self._open.append(
            question := Question(switch, expected, within_s, moment, note, bay, counts_from, fresh)
        )
        question.answer.set_running_or_notify_cancel()  # it is answered and stored even if the asker leaves
        return question.answer

    def observe(self, camera: str, observation: Observation, moment: Moment) -> list[Draft]:
        for question in self._open:
            question.see(camera, observation)
        return self.age(moment)

    def age(self, moment: Moment) -> list[Draft]:
        drafts = [draft for question in self._open if (draft := self._tend(question, moment))]
        self._open = [question for question in self._open if not question.answer.done()]
        return drafts

    def _tend(self, question: Question, moment: Moment) -> Draft | None:
        if self._yard.bays.get(question.name) is not question.bay:
            return self._answer(question, Outcome.CANNOT_JUDGE, Reason.STOPPED, moment)
        outcome, reason = question.verdict(moment.now)
        if outcome is Outcome.CONFIRMED or moment.now >= question.asked.now + question.within_s:
            return self._answer(question, outcome, reason, moment)
        if moment.now - question.woken_at >= WAKE_S / 2:
            question.woken_at = moment.now
            self._wake(question.name, moment.now + WAKE_S)
        return None

    def _answer(self, question: Question, outcome: Outcome, reason: Reason | None, moment: Moment) -> Draft:
        event_id = str(uuid4())
        judged = outcome is not Outcome.CANNOT_JUDGE and reason is None
        details = {
            "subject": question.name,
            "expected": question.expected,
            "outcome": outcome,
            "seen": question.fresh.position if judged else None,
            "reason": reason,
            "asked_at": moment.stamp(question.asked.now),
            "within_s": question.within_s,
            "frames_from": moment.stamp(min(question.counts_from.values())),
            "evidence": None if reason is Reason.STOPPED else self._gather(question.name, event_id),
            "by": question.note.get("by"),
            "why": question.note.get("why"),
        }
        question.answer.set_result(draft := Draft("confirmation", moment.wall, details, event_id))
        return draft
