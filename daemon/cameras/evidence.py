"""Makes an event's evidence from the kept packets: a picture before, a picture after, and a clip."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import inf
from pathlib import Path

import av
import cv2

from daemon.cameras.decoding import LazyDecoder
from daemon.cameras.frames import Frame, decode_keyframe
from daemon.cameras.judging import Judge
from daemon.cameras.messages import EvidenceRequest
from daemon.cameras.packets import Packet
from daemon.config.plan import CameraPlan
from daemon.switches.terms import Position
from detectors.runtime.boxes import Region
from storage.files import file_name

log = logging.getLogger(__name__)

LEAD_S = 1.0  # of the clip, before the first frame that showed a change
LINGER_S = 4.0  # for the next keyframe, and the supervisor's request
OUTLINE = (0, 255, 255)

Drawn = list[tuple[str, Region]]  # each pole's name, with where its region lay in that picture


class Witness:
    """Remembers just enough for evidence: at rest, one compressed keyframe for each switch."""

    def __init__(self, plan: CameraPlan) -> None:
        self._name = file_name(plan.name)
        self._latest: Frame | None = None
        self._drawn: dict[str, Drawn] = {}
        self._last_in: dict[tuple[str, Position], tuple[Packet, Drawn]] = {}
        self._change_at = self._keep_until = -inf

    def needs_from(self, now: float) -> float:
        """The time from which packets must be kept."""
        return (self._change_at if now < self._keep_until else now) - LEAD_S

    def note(self, frame: Frame, judge: Judge, decoder: LazyDecoder) -> None:
        self._latest = frame
        keyframe = decoder.keyframe_before(frame.at)
        for switch, tracks in judge.switches.items():
            self._drawn[switch] = drawn = [(t.plan.id.pole, region) for t in tracks for region in t.placed]
            poles = [track.pole for track in tracks]
            if any(pole.departure for pole in poles):
                if frame.at >= self._keep_until:
                    self._change_at = frame.at
                timers = poles[0].timers
                self._keep_until = frame.at + max(timers.stall_s, timers.pole_discrepancy_s) + LINGER_S
            elif keyframe and all(pole.settled and pole.rest_since <= keyframe.at for pole in poles):
                self._last_in[switch, _together([pole.held for pole in poles])] = (keyframe, drawn)

    def job(self, request: EvidenceRequest, decoder: LazyDecoder) -> "Job":
        """Gathers what is needed, so that the slow part can run beside the camera."""
        before = self._last_in.get((request.switch, request.previous)) if request.previous else None
        after = (self._latest, self._drawn[request.switch]) if self._latest else None
        return Job(request.folder, self._name, before, after, decoder.kept())


@dataclass(frozen=True, slots=True)
class Job:
    folder: Path
    camera: str
    before: tuple[Packet, Drawn] | None
    after: tuple[Frame, Drawn] | None
    packets: Sequence[Packet]

    def run(self) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if self.before and (frame := decode_keyframe(self.before[0]).frame):
                self._picture("before", frame, self.before[1])
            if self.after:
                self._picture("after", *self.after)
                self._clip(self.after[0].picture)
        except (OSError, ValueError, av.FFmpegError) as error:
            log.warning("the evidence in %s is incomplete: %s", self.folder, error)

    def _picture(self, name: str, frame: Frame, drawn: Drawn) -> None:
        picture = frame.colour
        height, width = picture.shape[:2]
        line = max(1, width // 800)
        for pole, (x0, y0, x1, y1) in drawn:
            left, top = round(x0 * width), round(y0 * height)
            cv2.rectangle(picture, (left, top), (round(x1 * width), round(y1 * height)), OUTLINE, line)
            cv2.putText(
                picture, pole, (left, top - 3 * line), cv2.FONT_HERSHEY_SIMPLEX, line / 2, OUTLINE, line
            )
        (self.folder / f"{self.camera}.{name}.jpg").write_bytes(cv2.imencode(".jpg", picture)[1].tobytes())

    def _clip(self, like: av.VideoFrame) -> None:
        packets = [packet for packet in self.packets if packet.codec == self.packets[-1].codec]
        if len(packets) < 2:
            return
        codec, tick = packets[0].codec, Fraction(1, 1_000_000)
        shown = [round((packet.at - packets[0].at) / tick) for packet in packets]
        # Decoding times must rise, and never pass the showing times, B-frames or not.
        rising = [time + order for order, time in enumerate(sorted(shown))]
        lead = max(decoded - time for decoded, time in zip(rising, shown, strict=True))
        with av.open(f"file:{self.folder / self.camera}.clip.mp4", "w", format="mp4") as output:
            stream = output.add_mux_stream(codec.name, width=like.width, height=like.height, time_base=tick)
            for packet, time, decoded in zip(packets, shown, rising, strict=True):
                copy: av.Packet[av.stream.Stream] = av.Packet(bytes(packet.data))
                copy.stream, copy.time_base, copy.is_keyframe = stream, tick, packet.key
                copy.pts, copy.dts = time, decoded - lead
                output.mux(copy)


def _together(held: Sequence[Position | None]) -> Position:
    if len(set(held)) == 1 and held[0]:
        return held[0]
    return Position.BAD if Position.OPEN in held and Position.CLOSED in held else Position.INTERMEDIATE
