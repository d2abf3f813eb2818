"""Runs recordings through the daemon's pipeline, in one process and in media time."""

import heapq
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import cv2

from daemon.alarms import conditions
from daemon.alarms.board import Board
from daemon.cameras import sources
from daemon.cameras.frames import Keyframe, decode_keyframe
from daemon.cameras.messages import Tally
from daemon.cameras.packets import Packet, StreamError
from daemon.cameras.watching import Watch
from daemon.clock import Moment
from daemon.config.loading import Config
from daemon.config.plan import CameraPlan, plan_cameras, plan_switches
from daemon.inference.models import Models
from daemon.provisional import Provisional
from daemon.switches.terms import Reason
from daemon.switches.yard import Yard
from detectors.runtime.reader import Reader
from storage.opening import new_epoch
from storage.records import Draft, Event

TICK_S = 0.2
AHEAD_PACKETS = 150

Step = tuple[float, str, Packet | None]  # no packet: that camera's recording has ended


def replay(config: Config, reader: Reader | None = None) -> Iterator[Event]:
    """The events, stamped as if the recordings had begun now."""
    cv2.setNumThreads(1)
    settings, epoch = config.settings, new_epoch()
    start = datetime.now(UTC).replace(microsecond=0)
    for seq, (draft, moment) in enumerate(_drafts(config, reader, start), 1):
        offsets = {"offset_s": round(moment.at(draft.time), 3), "confirmed_offset_s": round(moment.now, 3)}
        yield draft.numbered(settings.site, epoch, seq) | offsets


def _drafts(config: Config, reader: Reader | None, start: datetime) -> Iterator[tuple[Draft, Moment]]:
    provisional, models = Provisional(config.settings, read_only=True), Models(config.settings.detector)
    plans, tally = plan_cameras(provisional.settings), Tally()

    def watch(plan: CameraPlan) -> Watch:
        finder = models.finder(plan.finder) if plan.finder else None
        return Watch(plan, reader or models.reader(), tally, finder, read_only=True)

    watches = {name: watch(plan) for name, plan in plans.items()}
    yard, moment = Yard(), Moment(0.0, start)
    yard.config_sha256 = config.sha256
    yard.configure(plan_switches(provisional.settings), {}, moment)
    board = Board([], moment)
    now = 0.0
    with ThreadPoolExecutor(2) as pool:
        flows = [_steps(config, plan, pool) for plan in plans.values()]
        for at, camera, packet in heapq.merge(*flows, key=lambda step: step[0]):
            now = max(now, at)
            while moment.now + TICK_S < now:
                moment = Moment(moment.now + TICK_S, start + timedelta(seconds=moment.now + TICK_S))
                yield from ((draft, moment) for draft in yard.age(moment).drafts)
                yield from _alarms(board, yard, moment)
            for observation in watches[camera].feed(packet) if packet else watches[camera].finish():
                moment = Moment(now, start + timedelta(seconds=now))
                yield from ((draft, moment) for draft in yard.observe(camera, observation, moment).drafts)
                tally.clear()
                if observation.proposals and provisional.adopt(camera, observation.proposals):
                    yard.configure(plan_switches(provisional.settings), {}, moment)
                    watches[camera] = watch(plan_cameras(provisional.settings)[camera])
                    break
            if packet is None:
                yard.lose(camera, Reason.CAMERA_LOST)
                yield from _alarms(board, yard, moment)


def _alarms(board: Board, yard: Yard, moment: Moment) -> Iterator[tuple[Draft, Moment]]:
    for key, condition in conditions.of_yard(yard, moment.now):
        yield from ((draft, moment) for draft in board.set(key, condition, moment))


def _steps(config: Config, plan: CameraPlan, pool: ThreadPoolExecutor) -> Iterator[Step]:
    key, path = ("cameras", plan.name, "url"), plan.source.url
    if not isinstance(path, Path):
        raise config.error(key, "a replay needs a recording; give a video file or a folder of pictures")
    last_at = None
    try:
        for packet in _decoded_ahead(sources.recorded(path, plan.source.period_s), pool):
            last_at = packet.at
            yield packet.at, plan.name, packet
    except StreamError as error:
        raise config.error(key, f"{error}; give a video file or a folder of pictures") from None
    if last_at is None:
        raise config.error(key, "it holds no pictures; give a video file or a folder of pictures")
    yield last_at, plan.name, None


def _decoded_ahead(packets: Iterator[Packet], pool: ThreadPoolExecutor) -> Iterator[Packet]:
    """Keyframes are most of the work, and each stands alone, so other cores can do them."""
    ahead: deque[tuple[Packet, Future[Keyframe] | None]] = deque()
    after_key = False

    def oldest() -> Packet:
        packet, decoding = ahead.popleft()
        packet.decoded = decoding.result() if decoding else None
        return packet

    for packet in packets:
        wanted, after_key = packet.key and not after_key, packet.key
        ahead.append((packet, pool.submit(decode_keyframe, packet) if wanted else None))
        if len(ahead) > AHEAD_PACKETS or (packet.key and not wanted):
            yield oldest()
    while ahead:
        yield oldest()
