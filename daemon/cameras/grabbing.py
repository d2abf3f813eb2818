"""A few pictures of what a camera shows now, for a command."""

import time
from math import inf
from pathlib import Path

from daemon.cameras import sources
from daemon.cameras.decoding import LazyDecoder
from daemon.cameras.frames import Frame
from daemon.cameras.messages import Tally
from daemon.cameras.packets import StreamError
from daemon.config.plan import CameraPlan
from daemon.errors import InputError
from detectors.runtime.crops import Grey

STEP_S = 0.4
PATIENCE_S = 65  # some cameras send a keyframe only once a minute


def grab(plan: CameraPlan, count: int) -> list[Grey]:
    return [frame.grey for frame in grab_frames(plan, count)]


def grab_frames(plan: CameraPlan, count: int) -> list[Frame]:
    """A video file gives its first frames, and a folder its last picture."""
    path = plan.source.url
    if isinstance(path, Path) and path.is_dir():
        packets = sources.last_picture(path)
    else:
        packets = sources.recorded(path, 0) if isinstance(path, Path) else sources.live(plan)
    decoder = LazyDecoder(Tally())
    pictures: list[Frame] = []
    after, deadline = -inf, time.monotonic() + PATIENCE_S
    try:
        for packet in packets:
            decoder.push(packet)
            for frame in decoder.frames(after, STEP_S):
                pictures.append(frame)
                after = frame.at
            decoder.forget(before=after)
            if len(pictures) >= count or time.monotonic() > deadline:
                break
    except StreamError as error:
        raise InputError(f'camera "{plan.name}": {error}') from None
    if not pictures:
        raise InputError(
            f'camera "{plan.name}": it gives no whole picture; check its codec and keyframe interval'
        )
    return pictures[:count]
