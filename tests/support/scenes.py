"""Pictures and videos for tests, cut from the demo clip. Switch 021 moves in them, and 022 stays closed."""

from functools import cache

import av
import cv2
import numpy as np

from daemon.demo.site import CLIP, truth

SIZE = (640, 360)
SWITCHES = truth(CLIP)
POLES = SWITCHES["021"]["poles"]
OPENING = SWITCHES["021"]["events"][0]
STREAMS = {
    "h264": ("libx264", ""),
    "h264 with B-frames": ("libx264", "bframes=3"),
    "h264 with open GOPs": ("libx264", "bframes=3:b-adapt=0:open-gop=1"),
    "h264 with intra refresh": ("libx264", "intra-refresh=1"),
    "h265": ("libx265", "bframes=0:open-gop=0"),
    "h265 with open GOPs": ("libx265", "bframes=3:open-gop=1"),
    "mjpeg": ("mjpeg", ""),
}


@cache
def _opening(size):
    """The clip's frames of switch 021 on its way from closed to open."""
    pictures = []
    with av.open(str(CLIP)) as clip:
        for frame in clip.decode(video=0):
            if frame.time >= OPENING["started_s"] - 0.1:
                picture = frame.to_ndarray(format="bgr24")
                pictures.append(cv2.resize(picture, size, interpolation=cv2.INTER_AREA))
            if frame.time >= OPENING["at_rest_s"]:
                return pictures
    raise AssertionError


def look(name, size=SIZE):
    """A number is the share of the travel. The names are the ends, and things that happen to a camera."""
    if not isinstance(name, str):
        return _opening(size)[round(name * (len(_opening(size)) - 1))]
    if name.startswith("night "):
        grey = cv2.cvtColor(look(name.removeprefix("night "), size), cv2.COLOR_BGR2GRAY)
        return cv2.cvtColor(
            (255 * (grey / 255) ** 1.6 + 10).clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2BGR
        )
    closed = look(0, size)
    return {
        "closed": lambda: closed,
        "open": lambda: look(1, size),
        "covered": lambda: np.full_like(closed, 20),
        "glare": lambda: np.full_like(closed, 252),
        "turned": lambda: np.roll(closed, (size[1] // 3, size[0] // 3), (0, 1)),
        "cropped": lambda: cv2.resize(closed[:, size[0] // 8 : -size[0] // 8], size),
        "another yard": lambda: _in_another_yard(closed),
        "nudged": lambda: np.roll(closed, (size[1] // 120, size[0] // 120), (0, 1)),
    }[name]()


def _in_another_yard(picture):
    """The same switch in the same place, with all around it different."""
    height, width = picture.shape[:2]
    rng = np.random.default_rng(1)
    other = cv2.resize(
        rng.integers(60, 190, (9, 16, 3), np.uint8), (width, height), interpolation=cv2.INTER_NEAREST
    )
    for x0, y0, x1, y1 in POLES.values():
        region = np.s_[round(y0 * height) : round(y1 * height), round(x0 * width) : round(x1 * width)]
        other[region] = picture[region]
    return other


@cache
def _noise(shape, sigma):
    return np.random.default_rng(0).normal(0, sigma, (shape[0] + 64, shape[1] + 64, 1)).astype(np.int16)


def noisy(picture, number, sigma=3):
    """Sensor noise, different for each number."""
    top, left = np.random.default_rng(number).integers(64, size=2)
    field = _noise(picture.shape, sigma)[top : top + picture.shape[0], left : left + picture.shape[1]]
    return (picture + field).clip(0, 255).astype(np.uint8)


def film(script, fps=10, size=SIZE):
    """The frames of a script of (seconds, look). A pair of numbers as the look is a travel."""
    for seconds, what in script:
        count = round(seconds * fps)
        if isinstance(what, tuple):
            yield from (look(share, size) for share in np.linspace(*what, count + 1)[:-1])
        else:
            yield from [what if isinstance(what, np.ndarray) else look(what, size)] * count


def encode(path, pictures, fps=10, codec="libx264", params="", keyint=None, sigma=3, rate=None):
    """A keyframe every 2 s. `params` are the encoder's own."""
    with av.open(str(path), "w") as output:
        stream = output.add_stream(codec, fps)
        shared = f"keyint={keyint or 2 * fps}:min-keyint={keyint or 2 * fps}:scenecut=0"
        stream.options = {"preset": "ultrafast", **(rate or {"crf": "20"})} | {
            "libx264": {"x264-params": f"{shared}:{params}"},
            "libx265": {"x265-params": f"{shared}:log-level=none:pools=none:{params}"},
        }.get(codec, {})
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        stream.thread_count = 1
        for number, picture in enumerate(pictures):
            if number == 0:
                stream.height, stream.width = picture.shape[:2]
                stream.bit_rate = 4_000_000 if codec == "mjpeg" else 0
            picture = noisy(picture, number, sigma) if sigma else picture
            output.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        output.mux(stream.encode(None))
    return path
