"""The detector and the workers, and the channel to them."""

import logging
from collections.abc import Iterator, Mapping

from daemon.cameras.messages import Report
from daemon.cameras.stills import Gallery, Peek, Still
from daemon.channels import Channels, Hub
from daemon.config.plan import CameraPlan, Plan
from daemon.config.settings import Detector
from daemon.inference.messages import Pulse
from daemon.outputs.metrics import Metrics
from daemon.service.processes import Child
from daemon.switches.terms import Reason

log = logging.getLogger(__name__)

WORKER_PATIENCE_S = 20.0  # above two network time-outs, which a worker sits out in silence
DETECTOR_PATIENCE_S = 15.0

Message = Report | Still | Pulse


class Post:
    """One camera's worker."""

    def __init__(self, plan: Plan, channels: Channels) -> None:
        self.plan = plan
        self.began_at: float | None = None  # its first frame; after a restart a file goes on from there
        self.frame_at: float | None = None  # its latest
        self.trouble: Reason | None = Reason.STARTING
        self.detail = ""
        role = "worker" if isinstance(plan, CameraPlan) else "thermal"
        self.child = Child(
            f"camera {plan.name}", role, lambda: (channels, plan, self.began_at), WORKER_PATIENCE_S
        )

    def hear(self, report: Report) -> None:
        self.detail = report.detail
        if report.observation:
            self.frame_at = report.observation.at
            self.began_at = self.began_at or self.frame_at
        if report.trouble and report.trouble is not self.trouble:
            log.warning("%s: %s %s", self.child.name, report.trouble, report.detail and f"({report.detail})")
            self.trouble = report.trouble
        elif report.observation and self.trouble:
            log.info("%s: pictures are coming in", self.child.name)
            self.trouble = None


class Crew:
    def __init__(self, channels: Channels, metrics: Metrics) -> None:
        self.posts: dict[str, Post] = {}
        self.detector = Child("detector", "detector", lambda: (channels, self._settings), DETECTOR_PATIENCE_S)
        self.gallery = Gallery()
        self._channels = channels
        self._metrics = metrics
        self._hub = Hub(channels.supervisor)
        self._settings: Detector | None = None
        self._by_identity: dict[bytes, Post] = {}

    def configure(self, plans: Mapping[str, Plan], detector: Detector, now: float) -> None:
        """Only what has changed restarts. A new detector may have another model, so then all do."""
        new_detector, self._settings = detector != self._settings, detector
        if new_detector:
            self.detector.stop()
        for name in [
            name for name, post in self.posts.items() if new_detector or plans.get(name) != post.plan
        ]:
            child = self.posts.pop(name).child
            child.stop()
            self.gallery.forget(name)
            self._by_identity.pop(child.identity, None)
            if name not in plans:
                self._metrics.restarts.remove(child.name)
        self.posts = {
            name: self.posts.get(name) or Post(plan, self._channels) for name, plan in plans.items()
        }
        self._metrics.set_cameras(plans, now)
        for child in self.children():
            self._metrics.restarts.labels(child.name)

    def children(self) -> list[Child]:
        return [self.detector, *(post.child for post in self.posts.values())]

    def tend(self, now: float) -> None:
        for child in self.children():
            if child.tend(now):
                self._metrics.restarts.labels(child.name).inc()
        self._by_identity = {post.child.identity: post for post in self.posts.values()}
        for camera in self.posts.keys() & self.gallery.to_ask(now):
            self.ask(camera, Peek())

    def receive(self, timeout_s: float) -> list[tuple[bytes, Message]]:
        return list(self._hub.receive(timeout_s))

    def hear(self, messages: list[tuple[bytes, Message]], now: float) -> Iterator[tuple[str, Report]]:
        """Takes note of the messages, and passes on the cameras' reports."""
        for identity, message in messages:
            if isinstance(message, Pulse):
                self.detector.heard_at = now
                self._metrics.count_pulse(message)
            elif post := self._by_identity.get(identity):
                post.child.heard_at = now
                if isinstance(message, Still):
                    self.gallery.hang(post.plan.name, message)
                    continue
                post.hear(message)
                self._metrics.count_report(post.plan.name, message, now)
                yield post.plan.name, message

    def ask(self, camera: str, request: object) -> None:
        self._hub.send(self.posts[camera].child.identity, request)

    def stop(self) -> None:
        for child in self.children():
            child.stop()
