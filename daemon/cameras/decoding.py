"""Lazy decoding: packets are kept, and decoded only when their frames are asked for."""

import time
from collections import deque
from collections.abc import Iterator
from itertools import pairwise
from math import inf

import av

from daemon.cameras.frames import Frame, decode_keyframe, is_damaged, new_decoder
from daemon.cameras.messages import Tally
from daemon.cameras.packets import Packet

MAX_KEPT_BYTES = 16_000_000
MAX_KEPT_PACKETS = 5000
HALFWAY = 0.65  # of a step; a little over half, as frames rarely fall on the middle
GAP_STEPS = 1.75  # a step this many times the usual one means that a frame was lost


class Cadence:
    """Notices a lost frame, after which H.264 gives wrong pictures with no mark."""

    def __init__(self) -> None:
        self.recent_pts: deque[int] = deque(maxlen=128)  # of all packets, decoded or not

    def breaks(self, step: int) -> bool:
        steps = sorted(later - earlier for earlier, later in pairwise(sorted(self.recent_pts)))
        # A high quantile, so that a rate that is uneven, or has dropped for the night, is no loss.
        return bool(steps) and step > GAP_STEPS * steps[len(steps) * 9 // 10]


class Group:
    """A keyframe and what depends on it.

    Each group has a fresh decoder, so its frames are the same whenever they are decoded. The few frames
    of an open GOP that need the group before are left out.
    """

    def __init__(self, first: Packet, cadence: Cadence) -> None:
        self.first = first
        self.packets = [first]
        self.size = first.data.size
        self.last_at = first.at
        self.keyframe: Frame | None = None  # held only until it has been given out
        self.broken = False
        self.whole = True  # it still has all its packets
        self._cadence = cadence
        self._fed = 0
        self._decoder: av.VideoCodecContext | None = None
        self._times: dict[int, float] = {}
        self._last_pts: int | None = None

    def add(self, packet: Packet) -> None:
        if packet.pts >= self.first.pts:
            self.packets.append(packet)
            self.size += packet.data.size
            self.last_at = max(self.last_at, packet.at)

    def shed(self) -> None:
        """Lets go of the packets of a group that has outgrown the limits."""
        self.broken |= self._fed == 0 or len(self.packets) - self._fed > MAX_KEPT_PACKETS // 2
        self.packets = [] if self.broken else self.packets[self._fed :]
        self.size = sum(packet.data.size for packet in self.packets)
        self._fed, self.whole = 0, False

    def close(self) -> None:
        self._decoder, self.keyframe, self._fed = None, None, len(self.packets)

    def frames(self, tally: Tally, *, to_end: bool) -> Iterator[Frame]:
        """Decodes on from where it stopped."""
        while not self.broken and self._fed < len(self.packets):
            self._fed += 1
            yield from self._decode(self.packets[self._fed - 1], tally)
            if self.broken:
                tally.dropped += 1 + len(self.packets) - self._fed
        if to_end and self._decoder and not self.broken:
            yield from self._decode(None, tally)

    def _decode(self, packet: Packet | None, tally: Tally) -> Iterator[Frame]:
        began = time.perf_counter()
        self._decoder = self._decoder or new_decoder(self.first.codec)
        if packet:
            self._times[packet.pts] = packet.at
        try:
            pictures = self._decoder.decode(packet.data if packet else None)
        except av.FFmpegError:
            self.broken = True
            return
        tally.decode_s.append(time.perf_counter() - began)
        for picture in pictures:
            pts = picture.pts or 0
            lost = self._last_pts is not None and self._cadence.breaks(pts - self._last_pts)
            if (lost and packet) or is_damaged(picture):  # a stream may simply stop amid its B-frames
                self.broken = True
                return
            self._last_pts = pts
            if (at := self._times.pop(pts, None)) is not None:
                yield Frame(at, picture)


class LazyDecoder:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self._groups: deque[Group] = deque()
        self._open: deque[Group] = deque()  # the newest groups: those with frames still to give
        self._cadence = Cadence()
        self._after_key = False
        self.only_keyframes = False  # as in MJPEG; then each is decoded only if it is asked for
        self.keyframe_interval_s = 0.0
        self.halfway: Frame | None = None  # the frame that `frames` last passed over in mid-step

    @property
    def waiting(self) -> bool:
        """Nothing can be decoded until a keyframe comes."""
        return not self._open or self._open[-1].broken

    @property
    def has_earlier_frames(self) -> bool:
        """There may be frames from before the newest keyframe that were not yet given."""
        return len(self._open) > 1

    @property
    def next_keyframe_at(self) -> float:
        """As the last interval suggests."""
        return self._open[-1].first.at + self.keyframe_interval_s if self._open else -inf

    def push(self, packet: Packet) -> bool:
        """Keeps the packet. True if it starts a group whose keyframe is decoded already."""
        self.tally.received += 1
        self._cadence.recent_pts.append(packet.pts)
        self.only_keyframes, self._after_key = self._after_key and packet.key, packet.key
        since_s = packet.at - self._open[-1].first.at if self._open else 0.0
        self.keyframe_interval_s = max(self.keyframe_interval_s, since_s)
        group = Group(packet, self._cadence) if packet.key else None
        if group and not self.only_keyframes:
            self._decode_keyframe(group)
            if not (group.keyframe or group.broken or self.waiting):
                group = None
        if group:
            self.keyframe_interval_s = since_s
            self._groups.append(group)
            self._open.append(group)
        elif self.waiting:
            self.tally.dropped += 1
        else:
            self._open[-1].add(packet)
        return bool(group and group.keyframe)

    def newest_keyframe(self) -> Frame | None:
        group = self._open[-1]
        if not group.keyframe and not group.broken:
            self._decode_keyframe(group)
        return group.keyframe

    def skip_to_newest_keyframe(self) -> None:
        while len(self._open) > 1:
            self._open.popleft().close()
        self._open[0].keyframe = self.halfway = None

    def frames(self, after: float, step_s: float, *, to_end: bool = False) -> Iterator[Frame]:
        """The frames not yet given, at least `step_s` apart, from `after`."""
        while self._open:
            group, newest = self._open[0], len(self._open) == 1
            if group.last_at >= after + step_s:
                if len(group.packets) == 1 and group.whole and not (group.keyframe or group.broken):
                    self._decode_keyframe(group)
                if group.keyframe and group.keyframe.at >= after + step_s:
                    after = group.keyframe.at
                    yield group.keyframe
                group.keyframe = None
            if group.last_at >= after + (step_s if newest or self.only_keyframes else step_s / 2):
                for frame in group.frames(self.tally, to_end=to_end or not newest):
                    if frame.at >= after + step_s:
                        after = frame.at
                        yield frame
                    elif after < frame.at <= after + HALFWAY * step_s:
                        self.halfway = frame
            if newest:
                return
            self._open.popleft().close()

    def cut(self) -> None:
        """The stream broke off. What comes next does not continue it."""
        while self._open:
            self._open.popleft().close()
        self._after_key = False
        self._cadence.recent_pts.clear()

    def keyframe_before(self, at: float) -> Packet | None:
        return next((group.first for group in reversed(self._groups) if group.first.at <= at), None)

    def kept(self) -> list[Packet]:
        return [packet for group in self._groups if group.whole for packet in group.packets]

    def forget(self, before: float) -> None:
        """Drops the groups that ended before that time, and more if the limits demand it."""
        while len(self._groups) > 1 and (self._groups[0].last_at < before or self._overfull()):
            oldest = self._groups.popleft()
            if self._open and oldest is self._open[0]:
                self._open.popleft()
        if self._overfull():
            self._groups[0].shed()

    def _overfull(self) -> bool:
        too_many = sum(len(group.packets) for group in self._groups) > MAX_KEPT_PACKETS
        return too_many or sum(group.size for group in self._groups) > MAX_KEPT_BYTES

    def _decode_keyframe(self, group: Group) -> None:
        began = time.perf_counter()
        keyframe, group.first.decoded = group.first.decoded or decode_keyframe(group.first), None
        self.tally.decode_s.append(time.perf_counter() - began)
        self.tally.dropped += keyframe.damaged
        group.keyframe, group.broken = keyframe.frame, keyframe.damaged
