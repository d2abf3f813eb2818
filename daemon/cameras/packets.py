"""Compressed frames, and the clock that gives them their time."""

from dataclasses import dataclass
from math import inf
from typing import TYPE_CHECKING

import av

from daemon.switches.terms import LATE_S, Reason

if TYPE_CHECKING:
    from daemon.cameras.frames import Keyframe

PICTURE_CODECS = ("mjpeg", "png", "tiff", "bmp", "webp")  # each packet is a whole file
MAX_DRIFT = 0.002  # a camera's clock may run this much slower than ours without counting as late


class StreamError(Exception):
    """A camera gives no usable pictures. The message never holds its URL."""

    def __init__(self, reason: Reason, message: str) -> None:
        super().__init__(message)
        self.reason = reason


@dataclass(frozen=True, slots=True)
class Codec:
    name: str
    extradata: bytes | None


@dataclass(slots=True)
class Packet:
    data: "av.Packet[av.VideoStream]"  # its `pts` is the media time in microseconds
    codec: Codec
    key: bool
    at: float  # when it was taken, in monotonic seconds
    late_s: float = 0.0  # how long it has been waiting, with more queued after it
    awaited: bool = False  # nothing was queued before it, and its stream may be left to queue up
    decoded: "Keyframe | None" = None  # filled in by a reader that decodes ahead

    @property
    def behind(self) -> bool:
        return self.late_s > LATE_S

    @property
    def pts(self) -> int:
        return self.data.pts or 0


class MediaClock:
    """Maps media time onto ours by the promptest packet so far, so that a delayed one shows as old."""

    def __init__(self) -> None:
        self._offset_s = inf
        self._arrival = 0.0

    def at(self, media_s: float, arrival: float) -> float:
        self._offset_s = min(self._offset_s + MAX_DRIFT * (arrival - self._arrival), arrival - media_s)
        self._arrival = arrival
        return media_s + self._offset_s
