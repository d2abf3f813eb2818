"""What a camera gives, and what to change so that it is read cheaply and well."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from daemon.cameras import sources
from daemon.cameras.grabbing import grab
from daemon.cameras.packets import PICTURE_CODECS, StreamError
from daemon.config.plan import CameraPlan
from daemon.errors import InputError
from detectors.runtime.crops import window
from detectors.runtime.limits import MIN_PX, MIN_PX_FOR_DANGER

BEST_INTERVAL_S = 2
WATCH_S = 11  # beyond the largest `max_blind_s`


@dataclass(frozen=True, slots=True)
class Inspection:
    codec: str
    size: tuple[int, int]
    keyframe_interval_s: float | None  # None for still pictures; at most WATCH_S
    poles_px: dict[str, int]  # along each region, by "<switch> <pole>"

    def __str__(self) -> str:
        facts = [f"{self.size[0]}x{self.size[1]}", self.codec]
        if (interval_s := self.keyframe_interval_s) is not None:
            facts.append(f"keyframes {'over ' * (interval_s >= WATCH_S)}{interval_s:.1f} s apart")
        return ", ".join([*facts, *(f"{pole} {length} px" for pole, length in self.poles_px.items())])

    def advice(self, max_blind_s: float) -> Iterator[str]:
        mend = f"set the camera's keyframe interval to {BEST_INTERVAL_S} s"
        if self.keyframe_interval_s is not None and 0 < max_blind_s < self.keyframe_interval_s:
            yield f"every frame has to be decoded; {mend}, and turn off any smart codec"
        elif self.keyframe_interval_s is not None and self.keyframe_interval_s < BEST_INTERVAL_S * 0.7:
            yield f"each keyframe costs CPU; {mend}"
        for pole, length in self.poles_px.items():
            if length < MIN_PX_FOR_DANGER:
                effect = "be read" if length < MIN_PX else "read open"
                yield f"{pole} is too small to {effect}; zoom in until it has {MIN_PX_FOR_DANGER} px"


def inspect(plan: CameraPlan) -> Inspection:
    [picture] = grab(plan, 1)
    poles_px = {" ".join(pole.id): max(window(picture, pole.region).shape) for pole in plan.poles}
    codec, interval_s = _stream(plan)
    return Inspection(codec, (picture.shape[1], picture.shape[0]), interval_s, poles_px)


def _stream(plan: CameraPlan) -> tuple[str, float | None]:
    """The codec, and the longer of the first two keyframe intervals: a new client may get an extra one."""
    url = plan.source.url
    keys: list[float] = []
    try:
        for packet in sources.recorded(url, 0) if isinstance(url, Path) else sources.live(plan):
            if packet.codec.name in PICTURE_CODECS:
                return packet.codec.name, None
            keys += [packet.at] * (packet.key or not keys)
            if len(keys) == 3 or packet.at - keys[-1] >= WATCH_S:
                break
    except StreamError as error:
        if not keys:
            raise InputError(f'camera "{plan.name}": {error}') from None
    return packet.codec.name, min(max(b - a for a, b in pairwise([*keys, packet.at])), WATCH_S)
