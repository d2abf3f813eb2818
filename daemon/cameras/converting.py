"""Makes a clip that a browser can play, from one in H.265 or MJPEG."""

from fractions import Fraction
from io import BytesIO
from pathlib import Path

import av

from daemon.errors import InputError

MAX_WIDTH = 1280
TICK = Fraction(1, 1000)


def as_h264(path: Path) -> bytes:
    content = BytesIO()
    try:
        with av.open(f"file:{path}", format="mp4") as clip, av.open(content, "w", format="mp4") as output:
            source = clip.streams.video[0]
            scale = min(MAX_WIDTH / source.width, 1)
            stream = output.add_stream("libx264", options={"preset": "ultrafast"})
            stream.width, stream.height = (
                2 * round(scale * side / 2) for side in (source.width, source.height)
            )
            stream.thread_count, stream.time_base = 1, TICK
            stream.codec_context.time_base = TICK
            last = -1
            for frame in clip.decode(source):
                last = max(round(frame.time / TICK), last + 1)
                frame.pts, frame.time_base, frame.pict_type = last, TICK, av.video.frame.PictureType.NONE
                output.mux(stream.encode(frame))
            output.mux(stream.encode(None))
    except av.FFmpegError as error:
        raise InputError(f"the clip cannot be converted: {error.strerror}") from None
    return content.getvalue()
