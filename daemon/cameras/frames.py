"""Decoded frames, and the decoding of a keyframe by itself."""

import zlib
from dataclasses import dataclass
from typing import cast

import av
import numpy as np
from av.video.frame import PictureType
from av.video.plane import VideoPlane

from daemon.cameras.demuxing import MAX_PIXELS
from daemon.cameras.packets import Codec, Packet
from detectors.runtime.crops import Grey

PLANAR_8_BIT = {f"yuv{range_}{chroma}p" for range_ in ("", "j") for chroma in (420, 422, 444)}


@dataclass(frozen=True, slots=True)
class Frame:
    at: float
    picture: av.VideoFrame

    @property
    def grey(self) -> Grey:
        """Usually the decoder's own luma plane, so nothing is converted or copied."""
        picture = self.picture
        if picture.format.name not in PLANAR_8_BIT:
            picture = picture.reformat(format="gray", threads=1)
        return self._upright(_pixels(picture.planes[0]))

    @property
    def colour(self) -> Grey:
        """Blue, green, red."""
        return np.ascontiguousarray(
            self._upright(cast(Grey, self.picture.to_ndarray(format="bgr24", threads=1)))
        )

    def _upright(self, pixels: Grey) -> Grey:
        turns = self.picture.rotation // 90
        return np.ascontiguousarray(np.rot90(pixels, turns)) if turns else pixels


@dataclass(frozen=True, slots=True)
class Keyframe:
    """With no frame and no damage, it only marks a place to join, as in an intra-refresh stream."""

    frame: Frame | None
    damaged: bool = False


def digest(grey: Grey) -> int:
    """Every eighth row is enough to tell sensor noise from a repeated picture."""
    return zlib.crc32(grey[::8].tobytes())


def new_decoder(codec: Codec) -> av.VideoCodecContext:
    context = cast(av.VideoCodecContext, av.CodecContext.create(codec.name, "r"))
    context.extradata = codec.extradata
    context.thread_count = 1  # with frame threads, a frame comes out several packets late
    # H.264 marks its damaged frames, and an open GOP harmlessly mentions frames that this decoder never saw.
    strict = {} if codec.name == "h264" else {"err_detect": "explode"}
    context.options = {"max_pixels": str(MAX_PIXELS), **strict}
    return context


def decode_keyframe(packet: Packet) -> Keyframe:
    """A fresh decoder, because in a used one a cut H.265 keyframe shows the previous one's pixels."""
    try:
        decoder = new_decoder(packet.codec)
        pictures = decoder.decode(packet.data) + decoder.decode(None)
    except av.FFmpegError:
        return Keyframe(None, damaged=True)
    if not pictures or pictures[0].pict_type in (PictureType.P, PictureType.B):
        return Keyframe(None)
    if is_damaged(pictures[0]):
        return Keyframe(None, damaged=True)
    return Keyframe(Frame(packet.at, pictures[0]))


def is_damaged(picture: av.VideoFrame) -> bool:
    """What was never decoded is zero in all three planes, which is no real colour."""
    if picture.is_corrupt:
        return True
    return picture.format.name in PLANAR_8_BIT and not any(_pixels(plane)[-1, -1] for plane in picture.planes)


def _pixels(plane: VideoPlane) -> Grey:
    return np.frombuffer(cast(bytes, plane), np.uint8).reshape(plane.height, plane.line_size)[
        :, : plane.width
    ]
