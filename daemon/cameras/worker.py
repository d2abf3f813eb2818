"""A camera's process: keeps its stream open, and reports to the supervisor."""

import time
from abc import ABC, abstractmethod
from math import inf

from daemon.backoff import Backoff
from daemon.cameras import sources
from daemon.cameras.messages import Report, Seen, Tally
from daemon.cameras.packets import StreamError
from daemon.channels import Channels, Link
from daemon.switches.terms import Reason

REPORT_S = 2.5  # longer than the usual keyframe interval, so that at rest the observations suffice
MAIL_FOR_S = 0.3  # a request for evidence mostly follows a report, so it is looked for only then
STEADY_AFTER_S = 10.0  # a connection that lasted this long resets the back-off


class Worker(ABC):
    def __init__(self, identity: bytes, channels: Channels) -> None:
        self._supervisor = Link(channels.supervisor, identity)
        self._tally = Tally()
        self._reported_at = -inf
        self._trouble: Reason | None = None
        self._detail = ""

    def run(self, began_at: float | None) -> None:
        backoff = Backoff(0.5, 5)
        while True:
            opened_at = time.monotonic()
            try:
                self._stream(began_at)
            except StreamError as error:
                self._broke_off()
                self._trouble, self._detail = error.reason, str(error)
                self._report(None, error.reason)
                if time.monotonic() - opened_at > STEADY_AFTER_S:
                    backoff.reset()
                self._sleep(inf if isinstance(error, sources.Ended) else backoff.next())

    @abstractmethod
    def _stream(self, began_at: float | None) -> None:
        """Works on one connection, until that raises."""

    @abstractmethod
    def _broke_off(self) -> None: ...

    @abstractmethod
    def _answer(self, request: object) -> None:
        """Takes a message from the supervisor."""

    def _miss_detector(self) -> None:
        self._report(None, Reason.DETECTOR_DOWN)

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
        while request := self._supervisor.receive(timeout_s):
            self._answer(request)
            timeout_s = 0

    def _report(self, observation: Seen | None, trouble: Reason | None) -> None:
        detail = self._detail if trouble is self._trouble else ""
        self._supervisor.send(Report(self._tally, observation, trouble, detail))
        self._tally.clear()
        self._reported_at = time.monotonic()
