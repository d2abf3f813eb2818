"""All of a site's thermal cameras: measurements in, temperatures and alarms out."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field, replace
from math import inf

from daemon.alarms.board import Board
from daemon.alarms.kinds import Alarm
from daemon.cameras.messages import Report
from daemon.clock import Moment
from daemon.config.settings import Settings
from daemon.config.thermal_plan import ThermalPlan, plan_thermal
from daemon.outputs.inbox import Inbox
from daemon.switches.terms import Quality, Reason
from daemon.switches.yard import Yard
from daemon.thermal.ambient import Weather
from daemon.thermal.findings import Finding, sentence
from daemon.thermal.grading import Graded, grade_phases
from daemon.thermal.messages import Measurement, PictureRequest
from daemon.thermal.roster import Roster
from daemon.thermal.trends import Trends, unknown
from storage.evidence import Evidence
from storage.journal import Journal
from storage.records import Draft, Temperature


@dataclass(slots=True)
class Lookout:
    """One camera, with what it last said."""

    plan: ThermalPlan
    watched_since: float
    pictured_at: float = -inf
    measured_at: float = -inf
    trouble: Reason | None = None
    lack: str | None = None
    findings: dict[str, Finding] = field(default_factory=dict)  # by part

    def lapsed(self, at: float, now: float) -> bool:
        return now - max(at, self.watched_since) >= self.plan.lost_after_s


class Patrol:
    def __init__(
        self,
        board: Board,
        inbox: Inbox,
        yard: Yard,
        journal: Journal,
        evidence: Evidence,
        ask: Callable[[str, PictureRequest], None],
    ) -> None:
        self.cameras: dict[str, Lookout] = {}
        self._board, self._inbox, self._yard = board, inbox, yard
        self._journal, self._evidence, self._ask = journal, evidence, ask
        self._weather = Weather()
        self._trends = Trends()

    def configure(self, settings: Settings, moment: Moment) -> list[Draft]:
        """Cameras whose plan is unchanged run on. The alarms of what is no longer there clear."""
        plans = plan_thermal(settings)
        for name in [name for name, lookout in self.cameras.items() if plans.get(name) != lookout.plan]:
            del self.cameras[name]
            self._trends.lose(name, moment)
        points = {}
        for name, plan in plans.items():
            self.cameras.setdefault(name, Lookout(plan, moment.now))
            for part, phases in Roster(plan).parts.items():
                for phase in phases:
                    latest = self._trends.latest.get((part, phase))
                    blank = unknown(part, phase, name, plan.thermal.switch_of(part), moment)
                    points[part, phase] = latest if latest and latest.max_c is not None else blank
        self._trends.latest = points
        topics = [plan.thermal.ambient_topic for plan in plans.values()]
        self._inbox.listen("thermal", dict.fromkeys(filter(None, topics), self._weather.hear))
        there = {Alarm.HOT_SPOT: {part for part, _ in points}, Alarm.NO_TEMPERATURES: set(plans)}
        gone = [key for key in self._board.active() if key[0] in there and key[1] not in there[key[0]]]
        return [draft for key in gone for draft in self._board.set(key, False, moment)]

    def take(self, camera: str, report: Report, moment: Moment) -> list[Draft]:
        lookout, seen = self.cameras[camera], report.observation
        lookout.trouble = report.trouble
        if not isinstance(seen, Measurement):
            return []
        lookout.pictured_at, lookout.lack = max(lookout.pictured_at, seen.at), seen.lack
        if seen.lack or seen.at < lookout.measured_at:
            return []
        lookout.measured_at = seen.at
        thermal = lookout.plan.thermal
        air_c = self._weather.air_c(thermal.ambient_topic, moment.now)
        ambient_c = seen.ambient_c if air_c is None else air_c
        return [
            draft
            for part, maxima_c in seen.maxima_c.items()
            for draft in self._weigh(lookout, part, grade_phases(maxima_c, ambient_c, thermal.grades), moment)
        ]

    def review(self, moment: Moment) -> list[Draft]:
        """Ages the cameras, and hands their temperatures to the outputs."""
        drafts = []
        for name, lookout in self.cameras.items():
            lost = lookout.lapsed(lookout.pictured_at, moment.now)
            unmeasured = lookout.lapsed(lookout.measured_at, moment.now)
            if unmeasured:
                self._trends.lose(name, moment)
            conditions: dict[Alarm, str | bool | None] = {}
            if lost:
                conditions[Alarm.CAMERA_LOST] = lookout.trouble or Reason.CAMERA_LOST
            elif lookout.pictured_at > -inf:
                conditions[Alarm.CAMERA_LOST] = False
                if unmeasured or not lookout.lack:
                    conditions[Alarm.NO_TEMPERATURES] = lookout.lack or False
            for alarm, condition in conditions.items():
                drafts += self._board.set((alarm, name), condition, moment)
        self._hand_over()
        return drafts

    def stop(self, moment: Moment) -> None:
        for name in self.cameras:
            self._trends.lose(name, moment)
        self._hand_over()

    def _hand_over(self) -> None:
        latest, kept = list(self._trends.latest.values()), self._trends.take_kept()
        if kept or latest != self._journal.temperatures():
            self._journal.record_temperatures(latest, kept)

    def _weigh(
        self, lookout: Lookout, part: str, phases: Mapping[str, Graded], moment: Moment
    ) -> list[Draft]:
        plan, at = lookout.plan, lookout.measured_at
        if part not in lookout.findings:
            lookout.findings[part] = Finding(plan.thermal.limits_of(part))
        finding, switch = lookout.findings[part], plan.thermal.switch_of(part)
        phase = finding.hottest(phases)
        hottest = phases[phase]
        lacks_ambient = bool(plan.thermal.ambient_topic) and hottest.ambient_c is None
        hot = finding.judge(at, phases, lacks_ambient=lacks_ambient)
        bay = self._yard.bays.get(switch or "")
        position, quality = (bay.switch.position, bay.switch.quality) if bay else (None, None)
        text = sentence("pole" if switch else "phase", phase, hottest)
        if switch:
            known = f"is {position}" if quality is Quality.GOOD else "cannot be read"
            text = f"switch {switch} {known}, and {text}"
        drafts = self._board.set((Alarm.HOT_SPOT, part), hot and text, moment)
        taken, valid_until = moment.stamp(at), moment.stamp(at + plan.lost_after_s)
        for name, one in phases.items():
            reading = Temperature(
                part, name, plan.name, switch, taken, **asdict(one), valid_until=valid_until
            )
            self._trends.add(reading, moment.now, keep=bool(drafts))
        if not drafts:
            return []
        facts = {
            "camera": plan.name,
            "phase": phase,
            "switch": switch,
            "position": position,
            "quality": quality,
        }
        [draft] = drafts
        evidence, folder = self._evidence.new_folder(draft.id) if hot else (None, None)
        if folder:
            self._ask(plan.name, PictureRequest(folder, part, phase, text))
        return [replace(draft, details={**draft.details, **facts, **asdict(hottest), "evidence": evidence})]
