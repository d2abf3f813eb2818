"""The daemon's main loop."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from daemon.cameras.messages import EvidenceRequest, Observation, Report, WakeRequest
from daemon.channels import Channels
from daemon.clock import Moment
from daemon.config.loading import Config
from daemon.config.plan import plan_cameras, plan_switches
from daemon.config.thermal_plan import plan_thermal
from daemon.outputs.metrics import Metrics
from daemon.outputs.output import Output
from daemon.provisional import Provisional
from daemon.service.crew import Crew
from daemon.service.desk import Desk
from daemon.switches.terms import Position, Reason
from daemon.switches.yard import News, Yard, unwatched
from daemon.thermal.patrol import Patrol
from daemon.witness.confirmations import Confirmations
from storage.evidence import Evidence
from storage.journal import Journal
from storage.presence import MARK_S, Presence
from storage.records import Draft

log = logging.getLogger(__name__)

TICK_S = 0.2
REFRESH_S = 10.0
JOURNAL_PATIENCE_S = 3 * REFRESH_S


class Supervisor:
    """Other threads take `lock` before they touch it."""

    config: Config

    def __init__(
        self,
        journal: Journal,
        outputs: Sequence[Output],
        metrics: Metrics,
        presence: Presence,
        channels: Channels,
        evidence: Evidence,
    ) -> None:
        self.lock = threading.Lock()
        self.journal = journal
        self.outputs = outputs
        self.metrics = metrics
        self.yard = Yard()
        self.channels = channels
        self.crew = Crew(channels, metrics)
        self.desk = Desk(self.yard, journal, outputs, self.crew.detector, Moment.present())
        self.confirmations = Confirmations(self.yard, self._gather, self._wake)
        self.patrol = Patrol(self.desk.board, self.desk.inbox, self.yard, journal, evidence, self.crew.ask)
        self.ticked_at = self._reviewed_at = self._refreshed_at = 0.0
        self._refresh_s = REFRESH_S
        self._presence = presence
        self._marker = ThreadPoolExecutor(1)  # a busy disk holds up even a change of a file's time
        self._evidence = evidence
        self._known = dict(journal.opened.states)
        # Whatever the last daemon left as valid, it did not stop cleanly.
        left = [state for state in self._known.values() if state.reason != Reason.STOPPED]
        self._record(unwatched(left, Reason.DAEMON_DOWN, presence.predecessor_alive_at))

    def configure(self, config: Config) -> None:
        settings = config.settings
        with self.lock:
            moment = Moment.present()
            self.yard.config_sha256 = config.sha256
            self._provisional = Provisional(settings)
            self._follow_plans(moment)
            self.journal.max_events = settings.storage.max_events
            self._evidence.max_bytes = settings.storage.evidence_mb * 1_000_000
            self.config = config

    def step(self) -> None:
        messages = self.crew.receive(self.ticked_at + TICK_S - time.monotonic())
        with self.lock:
            moment = Moment.present()
            for camera, report in self.crew.hear(messages, moment.now):
                if camera in self.patrol.cameras:
                    self._record(News(self.patrol.take(camera, report, moment)))
                else:
                    self._take(camera, report, moment)
            if moment.now - self.ticked_at >= TICK_S:
                self._tick(moment)

    def operate(self, action: Callable[[Moment], list[Draft]]) -> None:
        """Carries out an operator's action, and returns when it is stored."""
        with self.lock:
            moment = Moment.present()
            self._record(News(action(moment)))
            self._record(self.yard.age(moment))
        self.journal.flush(REFRESH_S)

    def making_progress(self) -> bool:
        """A dead camera, broker or database is no fault of the daemon's. A dead or stuck thread is."""
        now = time.monotonic()
        threads = [self.journal.thread, *(output.thread for output in self.outputs)]
        fresh = now - self.journal.written_at < JOURNAL_PATIENCE_S and now - self.ticked_at < REFRESH_S
        return fresh and all(thread.is_alive() for thread in threads)

    def stop(self) -> None:
        with self.lock:
            self.crew.stop()
            self._evidence.stop()
            moment = Moment.present()
            self.patrol.stop(moment)
            self._record(self.yard.retire(list(self.yard.bays), moment))
            self._record(News(self.confirmations.age(moment)))

    def _follow_plans(self, moment: Moment) -> None:
        settings = self._provisional.settings
        self._record(self.yard.configure(plan_switches(settings), self._known, moment))
        self._record(News(self.desk.follow_settings(settings, moment)))
        self._record(News(self.patrol.configure(settings, moment)))
        self.crew.configure(
            {**plan_cameras(settings), **plan_thermal(settings)}, settings.detector, moment.now
        )
        lapses_s = [bay.switch.timers.invalid_after_s for bay in self.yard.bays.values()]
        self._refresh_s = min([REFRESH_S, *(seconds / 3 for seconds in lapses_s)])

    def _take(self, camera: str, report: Report, moment: Moment) -> None:
        if report.trouble:
            self.yard.lose(camera, report.trouble)
        if isinstance(observation := report.observation, Observation):
            news = self.yard.observe(camera, observation, moment)
            news.drafts = [self._with_evidence(d) if d.kind == "position" else d for d in news.drafts]
            for draft in news.drafts:
                self.metrics.expect(draft.id, observation.at)
            self._record(news)
            self._record(News(self.confirmations.observe(camera, observation, moment)))
            if observation.proposals and self._provisional.adopt(camera, observation.proposals):
                self._follow_plans(moment)

    def _with_evidence(self, draft: Draft) -> Draft:
        switch, previous = str(draft.details["switch"]), draft.details["previous"]
        log.info("switch %s: %s, was %s", switch, draft.details["position"], previous or "unknown")
        name = self._gather(switch, draft.id, previous if isinstance(previous, Position) else None)
        return replace(draft, details={**draft.details, "evidence": name})

    def _gather(self, switch: str, event_id: str, previous: Position | None = None) -> str:
        """Has the switch's cameras store their evidence, and returns where."""
        name, folder = self._evidence.new_folder(event_id)
        self._ask_cameras(EvidenceRequest(folder, switch, previous))
        return name

    def _wake(self, switch: str, until: float) -> None:
        self._ask_cameras(WakeRequest(switch, until))

    def _ask_cameras(self, request: EvidenceRequest | WakeRequest) -> None:
        for camera in {pole.camera for pole in self.yard.bays[request.switch].plan}:
            self.crew.ask(camera, request)

    def _tick(self, moment: Moment) -> None:
        self.ticked_at = moment.now
        self._record(self.yard.age(moment))
        self._record(News(self.confirmations.age(moment)))
        if moment.now - self._reviewed_at >= MARK_S:
            self._reviewed_at = moment.now
            self._marker.submit(self._presence.mark)
            self._record(News(self.desk.review(moment) + self.patrol.review(moment)))
        if moment.now - self._refreshed_at >= self._refresh_s:
            self._refreshed_at = moment.now
            self.journal.record([], self.yard.states(moment))
        self.crew.tend(moment.now)

    def _record(self, news: News) -> None:
        if not (news.drafts or news.states):
            return
        flag = {"clock_trusted": self.desk.clock_trusted}
        self.journal.record([replace(d, details={**d.details, **flag}) for d in news.drafts], news.states)
        self._known |= {state.switch: state for state in news.states}
        for alarm in (draft.details for draft in news.drafts if draft.kind == "alarm"):
            log.info("alarm %s on %s: %s", alarm["alarm"], alarm["subject"], alarm["action"])
