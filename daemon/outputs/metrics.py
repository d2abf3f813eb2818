"""The Prometheus registry. Labels come only from the settings, so the number of series is fixed."""

import time
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, disable_created_metrics
from prometheus_client.metrics import MetricWrapperBase

from daemon.alarms.kinds import Priority
from daemon.cameras.messages import Report
from daemon.inference.messages import Pulse
from daemon.switches.terms import Position, Quality
from storage.records import Event, State, Temperature

RATE_WINDOW_S = 10
MAX_AWAITED = 1000
Metric = TypeVar("Metric", bound=MetricWrapperBase)
SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 60)
THERMAL = {
    "max_c": ("temperature_celsius", "The hottest point of a part."),
    "over_phases_k": ("temperature_over_phases_kelvin", "Its rise over the other phases."),
    "over_ambient_k": ("temperature_over_ambient_kelvin", "Its rise over ambient."),
}


@dataclass(slots=True)
class Flow:
    """A camera's recent reports: when, frames received, frames judged."""

    frame_at: float
    reports: deque[tuple[float, int, int]] = field(default_factory=deque)

    def add(self, now: float, received: int, judged: int) -> None:
        self.reports.append((now, received, judged))
        while now - self.reports[0][0] > RATE_WINDOW_S:
            self.reports.popleft()

    def rates(self, now: float) -> tuple[float, float]:
        recent = [report for report in self.reports if now - report[0] <= RATE_WINDOW_S]
        if len(recent) < 2:
            return 0, 0
        span_s = recent[-1][0] - recent[0][0] or 1
        return sum(r[1] for r in recent[1:]) / span_s, sum(r[2] for r in recent[1:]) / span_s


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        self._flows: dict[str, Flow] = {}
        self._awaited: dict[str, float] = {}  # the frame behind each event that is not yet published
        make = self._make
        self._received = make(Counter, "frames_received", "Frames that came from the camera.", "camera")
        self._judged = make(Counter, "frames_judged", "Frames that were decoded and judged.", "camera")
        self._dropped = make(
            Counter, "frames_dropped", "Frames that were damaged or had no keyframe.", "camera"
        )
        self._received_fps = make(Gauge, "camera_received_fps", "Frames received a second.", "camera")
        self._judged_fps = make(Gauge, "camera_judged_fps", "Frames judged a second.", "camera")
        self._frame_age = make(Gauge, "frame_age_seconds", "Age of the last judged frame.", "camera")
        self._position = make(Gauge, "switch_position", "1 for the present position.", "switch", "position")
        self._quality = make(Gauge, "switch_quality", "1 for the present quality.", "switch", "quality")
        self._alarms = make(Gauge, "alarms_active", "Active alarms.", "priority")
        self._backlog = make(Gauge, "backlog_events", "Events that an output has still to deliver.", "output")
        self._temperatures = {
            value: make(Gauge, name, meaning, "part", "phase") for value, (name, meaning) in THERMAL.items()
        }
        self.restarts = make(Counter, "restarts", "Restarts of a worker or the detector.", "process")
        self._decode = self._histogram("decode_seconds", "Decoding one frame.")
        self._queue = self._histogram("queue_seconds", "A frame's crops waiting for the detector.")
        self._inference = self._histogram("inference_seconds", "One batch in the detector.")
        self._publish = self._histogram(
            "frame_to_publish_seconds", "From the confirming frame to the broker's answer."
        )
        self._batch = self._histogram("batch_size", "Crops in a batch.", (1, 2, 4, 8, 16, 32, 64, 128))

    def set_cameras(self, cameras: Iterable[str], now: float) -> None:
        flows = {camera: self._flows.get(camera) or Flow(now) for camera in cameras}
        for counter in (self._received, self._judged, self._dropped):
            for camera in self._flows.keys() - flows.keys():
                counter.remove(camera)
            for camera in flows:
                counter.labels(camera)
        self._flows = flows

    def count_report(self, camera: str, report: Report, now: float) -> None:
        tally, flow = report.tally, self._flows[camera]
        flow.add(now, tally.received, report.observation is not None)
        self._received.labels(camera).inc(tally.received)
        self._dropped.labels(camera).inc(tally.dropped)
        if report.observation:
            self._judged.labels(camera).inc()
            flow.frame_at = report.observation.at
        for seconds in tally.decode_s:
            self._decode.observe(seconds)

    def count_pulse(self, pulse: Pulse) -> None:
        pairs = (
            (self._batch, pulse.batch_sizes),
            (self._inference, pulse.inference_s),
            (self._queue, pulse.queue_s),
        )
        for histogram, values in pairs:
            for value in values:
                histogram.observe(value)

    def expect(self, event_id: str, frame_at: float) -> None:
        if len(self._awaited) < MAX_AWAITED:
            self._awaited[event_id] = frame_at

    def published(self, event: Event) -> None:
        if (frame_at := self._awaited.pop(event["id"], None)) is not None:
            self._publish.observe(time.monotonic() - frame_at)

    def set_gauges(
        self, states: Iterable[State], alarms: list[Priority], backlogs: Mapping[str, int], now: float
    ) -> None:
        for gauge in (self._received_fps, self._judged_fps, self._frame_age, self._position, self._quality):
            gauge.clear()
        for camera, flow in self._flows.items():
            for gauge, rate in zip((self._received_fps, self._judged_fps), flow.rates(now), strict=True):
                gauge.labels(camera).set(rate)
            self._frame_age.labels(camera).set(now - flow.frame_at)
        for state in states:
            for position in Position:
                self._position.labels(state.switch, position).set(state.position == position)
            for quality in Quality:
                self._quality.labels(state.switch, quality).set(state.quality == quality)
        for priority in Priority:
            self._alarms.labels(priority).set(alarms.count(priority))
        for output, backlog in backlogs.items():
            self._backlog.labels(output).set(backlog)

    def set_temperatures(self, temperatures: Sequence[Temperature]) -> None:
        for value, gauge in self._temperatures.items():
            gauge.clear()
            for one in temperatures:
                if (known := getattr(one, value)) is not None:
                    gauge.labels(one.part, one.phase).set(known)

    def _make(self, kind: type[Metric], name: str, meaning: str, *labels: str) -> Metric:
        return kind(name, meaning, labels, namespace="bladewatch", registry=self.registry)

    def _histogram(self, name: str, meaning: str, buckets: tuple[float, ...] = SECONDS) -> Histogram:
        return Histogram(name, meaning, namespace="bladewatch", registry=self.registry, buckets=buckets)
