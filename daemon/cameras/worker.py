"""A camera's process: keeps its stream open, and reports to the supervisor."""

import ctypes
import os
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from math import inf

import cv2

from daemon.backoff import Backoff
from daemon.cameras import sources
from daemon.cameras.messages import Observation, Report, Tally
from daemon.cameras.packets import StreamError
from daemon.cameras.watching import Watch
from daemon.channels import Channels, Link
from daemon.config.plan import CameraPlan
from daemon.inference.client import RemoteReader
from daemon.switches.terms import Reason

REPORT_S = 2.5  # longer than the usual keyframe interval, so that at rest the observations suffice
MAIL_FOR_S = 0.3  # a request for evidence mostly follows a report, so it is looked for only then
NAP_S = 0.5  # packets cost much less when taken a dozen at a time
TRIM_FRAMES = 10
STEADY_AFTER_S = 10.0  # a connection that lasted this long resets the back-off
RESTING_NICENESS = 5


def work(identity: bytes, channels: Channels, plan: CameraPlan, began_at: float | None) -> None:
    cv2.setNumThreads(1)
    Worker(identity, channels, plan).run(began_at)


class Worker:
    def __init__(self, identity: bytes, channels: Channels, plan: CameraPlan) -> None:
        self._plan = plan
        self._supervisor = Link(channels.supervisor, identity)
        self._tally = Tally()
        self._reported_at = -inf
        self._resting_frames = 0
        self._trouble: Reason | None = None
        self._detail = ""
        self._reader = RemoteReader(channels.detector, lambda: self._report(None, Reason.DETECTOR_DOWN))
        self._watch = Watch(plan, self._reader, self._tally)
        self._niceness = os.getpriority(os.PRIO_PROCESS, 0)
        self._scribe = ThreadPoolExecutor(1)
        # Giving way is only safe if the priority can be taken back. Each thread has its own, and the
        # scribe should give way in any case, so it finds out.
        self._may_yield = self._scribe.submit(self._try_giving_way).exception() is None

    def run(self, began_at: float | None) -> None:
        backoff = Backoff(0.5, 5)
        while True:
            opened_at = time.monotonic()
            try:
                self._stream(began_at)
            except StreamError as error:
                self._send(self._watch.finish())
                self._trouble, self._detail = error.reason, str(error)
                self._report(None, error.reason)
                if time.monotonic() - opened_at > STEADY_AFTER_S:
                    backoff.reset()
                self._sleep(inf if isinstance(error, sources.Ended) else backoff.next())

    def _try_giving_way(self) -> None:
        for niceness in (RESTING_NICENESS, 0, RESTING_NICENESS):
            os.setpriority(os.PRIO_PROCESS, 0, self._niceness + niceness)

    def _stream(self, began_at: float | None) -> None:
        for packet in sources.live(self._plan, self._sleep, began_at):
            self._send(self._watch.feed(packet))
            self._trouble = Reason.WAITING_FOR_KEYFRAME if self._watch.decoder.waiting else None
            self._detail = ""
            self._tend()
            if packet.awaited and (idle_s := self._watch.idle_until - time.monotonic()) > 0:
                self._take_mail(min(idle_s, NAP_S))

    def _send(self, observations: Iterable[Observation]) -> None:
        for observation in observations:
            self._report(observation, None)
            self._set_urgent(self._watch.awake)

    def _set_urgent(self, urgent: bool) -> None:
        if self._may_yield:
            os.setpriority(os.PRIO_PROCESS, 0, self._niceness + (0 if urgent else RESTING_NICENESS))
        self._resting_frames = 0 if urgent else self._resting_frames + 1
        # A wake, or a search for the view, leaves megabytes free in the heap once its decoder is gone.
        if self._resting_frames % TRIM_FRAMES == 2:
            ctypes.CDLL(None).malloc_trim(0)
        self._reader.urgent = urgent

    def _sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while (left_s := until - time.monotonic()) > 0:
            self._take_mail(min(left_s, REPORT_S))
            self._tend()

    def _tend(self) -> None:
        now = time.monotonic()
        if now - self._reported_at >= REPORT_S:
            self._report(None, self._trouble)
        if now - self._reported_at < MAIL_FOR_S:
            self._take_mail(0)

    def _take_mail(self, timeout_s: float) -> None:
        if request := self._supervisor.receive(timeout_s):
            self._scribe.submit(self._watch.witness.job(request, self._watch.decoder).run)

    def _report(self, observation: Observation | None, trouble: Reason | None) -> None:
        self._supervisor.send(Report(self._tally, observation, trouble, self._detail))
        self._tally.clear()
        self._reported_at = time.monotonic()
