"""A thermal camera's process: measures each picture, and reports to the supervisor."""

import logging
import time
import zlib
from dataclasses import replace
from functools import cached_property
from math import inf
from pathlib import Path

import av

from daemon.cameras import sources
from daemon.cameras.packets import PICTURE_CODECS, Packet
from daemon.cameras.worker import Worker
from daemon.channels import Channels
from daemon.config.thermal_plan import ThermalPlan
from daemon.inference.client import RemoteFinder
from daemon.switches.terms import Reason
from daemon.thermal.measuring import ambient_of, maxima_of, scale_of
from daemon.thermal.messages import Measurement, PictureRequest
from daemon.thermal.roster import LOOKS_TO_ADOPT, Roster
from detectors.errors import DetectorError
from detectors.runtime.boxes import in_fractions
from detectors.thermal import thermograms
from detectors.thermal.annotation import Note, annotated
from detectors.thermal.thermograms import Thermogram
from storage.files import file_name

log = logging.getLogger(__name__)

LOOK_EVERY_S = 300  # for equipment, after the first looks
EARLY = 0.9  # of the period, so that a snapshot that comes promptly is not skipped


def work(identity: bytes, channels: Channels, plan: ThermalPlan, began_at: float | None) -> None:
    ThermalWorker(identity, channels, plan).run(began_at)


class ThermalWorker(Worker):
    def __init__(self, identity: bytes, channels: Channels, plan: ThermalPlan) -> None:
        super().__init__(identity, channels)
        self._plan, self._channels = plan, channels
        self._roster = Roster(plan)
        self._latest: tuple[Thermogram, Measurement] | None = None
        self._digest: int | None = None
        self._taken_at = self._looked_at = -inf
        self._looks = 0

    def _stream(self, began_at: float | None) -> None:
        source = self._plan.source
        step_s = -inf if isinstance(source.url, Path) and source.url.is_dir() else source.period_s * EARLY
        for packet in sources.live(self._plan, self._sleep, began_at):
            self._tally.received += 1
            if packet.key and not packet.behind and packet.at - self._taken_at >= step_s:
                self._taken_at = packet.at
                self._take(packet)
            self._tend()

    def _broke_off(self) -> None:
        self._taken_at = -inf

    def _take(self, packet: Packet) -> None:
        began = time.perf_counter()
        try:
            picture = self._decode(packet)
        except (DetectorError, av.FFmpegError) as error:
            self._tally.dropped += 1
            self._trouble, self._detail = Reason.UNREADABLE, str(error)
            return
        self._tally.decode_s.append(time.perf_counter() - began)
        self._trouble, self._detail = None, ""
        if picture is None or picture.lack:
            lack = picture.lack if picture else f"its {packet.codec.name} video holds no temperatures"
            self._report(Measurement(packet.at, lack=lack), None)
        elif (digest := zlib.crc32(picture.levels.tobytes())) == self._digest:
            self._trouble = Reason.FROZEN  # a live sensor is never free of noise
        else:
            self._digest = digest
            self._measure(
                replace(picture, levels=thermograms.without_stuck_pixels(picture.levels)), packet.at
            )

    def _decode(self, packet: Packet) -> Thermogram | None:
        scale = scale_of(self._plan.thermal)
        if packet.codec.name in PICTURE_CODECS:
            return thermograms.decode(bytes(packet.data), scale)
        pixels = packet.data.stream.codec_context.format
        if pixels is None or not pixels.name.startswith("gray16"):
            return None
        if not (frames := packet.data.decode()):
            raise DetectorError("a keyframe gave no picture")
        return thermograms.of_counts(frames[0].to_ndarray(), scale)

    def _measure(self, picture: Thermogram, at: float) -> None:
        if self._plan.roster_file and (
            self._looks < 2 * LOOKS_TO_ADOPT or at - self._looked_at >= LOOK_EVERY_S
        ):
            self._looks, self._looked_at = self._looks + 1, at
            self._look_for_equipment(picture)
        if not (parts := self._roster.parts):
            self._report(Measurement(at, lack="no equipment was found in it; name its parts"), None)
            return
        self._latest = (
            picture,
            Measurement(at, maxima_of(picture, parts), ambient_of(picture, self._plan.thermal)),
        )
        self._report(self._latest[1], None)

    def _look_for_equipment(self, picture: Thermogram) -> None:
        try:
            [found] = self._finder.find([picture.heat])
        except DetectorError as error:
            log.warning("cannot look for equipment: %s", error)
        else:
            self._roster.see([replace(one, box=in_fractions(one.box, picture.size)) for one in found])

    @cached_property
    def _finder(self) -> RemoteFinder:
        return RemoteFinder(
            self._channels.detector, self._miss_detector, self._plan.thermal.model or "infrared"
        )

    def _answer(self, request: object) -> None:
        if not (isinstance(request, PictureRequest) and self._latest):
            return
        picture, seen = self._latest
        regions = self._roster.parts.get(request.part, {})
        notes = [
            Note(picture.box_of(regions[phase]), f"{phase} {max_c:.1f} °C", phase == request.phase)
            for phase, max_c in seen.maxima_c.get(request.part, {}).items()
        ]
        try:
            request.folder.mkdir(parents=True, exist_ok=True)
            path = request.folder / f"{file_name(self._plan.name)}.thermal.jpg"
            path.write_bytes(annotated(picture, notes, request.caption))
        except OSError as error:
            log.warning("the picture for %s is missing: %s", request.folder, error)
