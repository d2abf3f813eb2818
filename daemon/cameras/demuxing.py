"""Opens a URL or a file with FFmpeg, and splits it into packets."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, urlsplit

import av
from av.container import InputContainer

from daemon.cameras.packets import Codec, Packet, StreamError
from daemon.config.settings import Camera
from daemon.switches.terms import Reason

TIMEOUT_S = 8
MAX_PIXELS = 40_000_000  # 8K is 33 million
MAX_PACKET_BYTES = 32_000_000
DEFAULT_FRAME_S = 0.04

# FFmpeg's own time-outs run on the monotonic clock. PyAV's run on the wall clock.
NETWORK = {
    "timeout": str(TIMEOUT_S * 1_000_000),
    "rw_timeout": str(TIMEOUT_S * 1_000_000),
    "protocol_whitelist": "rtp,tcp,tls,http,https",
    "tls_verify": "1",
    "fpsprobesize": "0",
}
# TCP, because lost packets give wrong pictures with no mark. Probing would only delay the first reading.
RTSP = {"rtsp_transport": "tcp", "allowed_media_types": "video", "probesize": "32"}
# A playlist is refused: it would name further URLs, and its pictures would be old.
HTTP = {
    "format_whitelist": "mpjpeg,mjpeg,jpeg_pipe,png_pipe,bmp_pipe,tiff_pipe,image2,mpegts,flv,matroska,nut",
    "analyzeduration": "1",
}


@contextmanager
def opened(source: Camera | Path) -> Iterator[InputContainer]:
    """FFmpeg's errors quote the URL with its password, so none of them gets out of here."""
    target, options = _target(source)
    # Without `pattern_type`, a `%40d` in a name or a password is taken for a frame number.
    options |= {"pattern_type": "none"}
    try:
        # Probing decodes a frame, and must keep to the limit too.
        limit = {"max_pixels": str(MAX_PIXELS)}
        with av.open(target, options=limit, container_options=options, metadata_errors="ignore") as container:
            if not container.streams.video or container.streams.video[0].codec_context is None:
                raise StreamError(Reason.CAMERA_LOST, "it holds no video that can be decoded")
            yield container
    except (av.error.HTTPUnauthorizedError, av.error.HTTPForbiddenError):
        raise StreamError(
            Reason.CAMERA_UNAUTHORISED, "the login was refused; check username and password_file"
        ) from None
    except av.error.ConnectionRefusedError:
        raise StreamError(
            Reason.CAMERA_REFUSED, "the connection was refused; check the host and the port"
        ) from None
    except av.FFmpegError as error:
        raise StreamError(Reason.CAMERA_LOST, str(error.strerror)) from None


def is_still(container: InputContainer) -> bool:
    return container.format.name == "image2" or container.format.name.endswith("_pipe")


def has_no_clock(container: InputContainer) -> bool:
    return is_still(container) or container.format.name in ("mpjpeg", "mjpeg")


def demux(container: InputContainer) -> Iterator[Packet]:
    """The video's packets, with `at` in seconds of media time from the first."""
    stream = container.streams.video[0]
    context = stream.codec_context
    codec = Codec(context.name, context.extradata)
    intra_only = context.codec.intra_only or context.name == "png"
    tick_s = float(stream.time_base or 0)
    origin_s: float | None = None
    next_s = 0.0
    for data in container.demux(stream):
        if not data.size:
            continue
        if data.size > MAX_PACKET_BYTES:
            raise StreamError(Reason.CAMERA_LOST, f"a frame is over the limit of {MAX_PACKET_BYTES:,} bytes")
        ticks = data.dts if data.pts is None else data.pts
        if ticks is None:  # the first packet over RTSP, and all in a bare stream
            media_s = next_s
        else:
            if origin_s is None:
                origin_s = ticks * tick_s - next_s
            media_s = ticks * tick_s - origin_s
        next_s = media_s + ((data.duration or 0) * tick_s or DEFAULT_FRAME_S)
        data.pts, data.dts = round(media_s * 1e6), None
        yield Packet(data, codec, intra_only or data.is_keyframe, media_s)


def _target(source: Camera | Path) -> tuple[str, dict[str, str]]:
    if isinstance(source, Path):
        return f"file:{source}", {}
    assert not isinstance(source.url, Path)
    parts = urlsplit(source.url.get_secret_value())
    username, password = source.login(source.url)
    if username:
        login = f"{quote(username, safe='')}:{quote(password or '', safe='')}"
        parts = parts._replace(netloc=f"{login}@{parts.netloc.rpartition('@')[2]}")
    options = NETWORK | (RTSP if parts.scheme.startswith("rtsp") else HTTP)
    return parts.geturl(), options | ({"ca_file": str(source.ca_file)} if source.ca_file else {})
