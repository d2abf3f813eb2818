"""The worker of a camera that shows switches."""

import ctypes
import os
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor

from daemon.cameras import sources
from daemon.cameras.messages import EvidenceRequest, Observation, WakeRequest
from daemon.cameras.showing import Showcase
from daemon.cameras.stills import Peek
from daemon.cameras.watching import Watch
from daemon.cameras.worker import Worker
from daemon.channels import Channels
from daemon.config.plan import CameraPlan
from daemon.inference.client import RemoteFinder, RemoteReader
from daemon.switches.terms import Reason

NAP_S = 0.5  # packets cost much less when taken a dozen at a time
TRIM_FRAMES = 10
# Added to its niceness. Much more at rest, and the keyframe that should wake it waits too long.
URGENT, RESTING, STARTING = 0, 5, 12


def work(identity: bytes, channels: Channels, plan: CameraPlan, began_at: float | None) -> None:
    SwitchWorker(identity, channels, plan).run(began_at)


class SwitchWorker(Worker):
    def __init__(self, identity: bytes, channels: Channels, plan: CameraPlan) -> None:
        super().__init__(identity, channels)
        self._plan = plan
        self._resting_frames = 0
        reader = RemoteReader(channels.detector, self._miss_detector)
        finder = RemoteFinder(channels.detector, self._miss_detector, plan.finder) if plan.finder else None
        self._models = [reader, finder] if finder else [reader]
        self._watch = Watch(plan, reader, self._tally, finder)
        self._showcase = Showcase(plan)
        self._niceness = os.getpriority(os.PRIO_PROCESS, 0)
        self._scribe = ThreadPoolExecutor(1)
        # Giving way is only safe if the priority can be taken back. Each thread has its own, and the
        # scribe should give way in any case, so it finds out.
        self._may_yield = self._scribe.submit(self._try_giving_way).exception() is None
        self._give_way(STARTING)

    def _try_giving_way(self) -> None:
        for niceness in (RESTING, URGENT, STARTING):
            os.setpriority(os.PRIO_PROCESS, 0, self._niceness + niceness)

    def _stream(self, began_at: float | None) -> None:
        for packet in sources.live(self._plan, self._sleep, began_at):
            self._send(self._watch.feed(packet))
            self._trouble = Reason.WAITING_FOR_KEYFRAME if self._watch.decoder.waiting else None
            self._detail = ""
            self._tend()
            if packet.awaited and (idle_s := self._watch.idle_until - time.monotonic()) > 0:
                self._take_mail(min(idle_s, NAP_S))

    def _broke_off(self) -> None:
        self._send(self._watch.finish())

    def _answer(self, request: object) -> None:
        if isinstance(request, EvidenceRequest):
            self._scribe.submit(self._watch.witness.job(request, self._watch.decoder).run)
        elif isinstance(request, WakeRequest):
            self._watch.judge.asked_until[request.switch] = request.until
        elif isinstance(request, Peek) and (still := self._showcase.want()):
            self._supervisor.send(still)

    def _send(self, observations: Iterable[Observation]) -> None:
        for observation in observations:
            self._report(observation, None)
            self._pace()
            if self._watch.latest and (still := self._showcase.see(*self._watch.latest)):
                self._supervisor.send(still)

    def _give_way(self, niceness: int) -> None:
        if self._may_yield:
            os.setpriority(os.PRIO_PROCESS, 0, self._niceness + niceness)

    def _pace(self) -> None:
        urgent, awake = self._watch.urgent, self._watch.awake
        self._give_way(URGENT if urgent else STARTING if awake else RESTING)
        self._resting_frames = 0 if awake else self._resting_frames + 1
        # A wake, or a search for the view, leaves megabytes free in the heap once its decoder is gone.
        if self._resting_frames % TRIM_FRAMES == 2:
            ctypes.CDLL(None).malloc_trim(0)
        for model in self._models:
            model.urgent = urgent
