"""Each kind of camera as a flow of packets in time."""

import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from math import inf
from pathlib import Path

from daemon.cameras.demuxing import demux, has_no_clock, is_still, opened
from daemon.cameras.packets import MediaClock, Packet, StreamError
from daemon.config.plan import Plan
from daemon.config.settings import Camera
from daemon.switches.terms import LATE_S, Reason
from detectors.runtime.pictures import SUFFIXES

MAX_LATE_FOR_S = 10.0  # then a new connection drops the backlog
AWAITED_S = 0.005
FOLDER_POLL_S = 0.25
WRITTEN_AFTER_S = 0.25  # a younger file may still be growing

Sleep = Callable[[float], None]


class Ended(StreamError):
    """A video file has played to its end."""


def live(plan: Plan, sleep: Sleep = time.sleep, began_at: float | None = None) -> Iterator[Packet]:
    """Packets as they happen. It ends only by raising. A file plays as if since `began_at`."""
    path = plan.source.url
    if not isinstance(path, Path):
        return _network(plan.source, sleep)
    return _watched_folder(path, plan, sleep) if path.is_dir() else _played_file(path, sleep, began_at)


def recorded(path: Path, period_s: float) -> Iterator[Packet]:
    """A whole video file or folder, at once, in media time."""
    if path.is_dir():
        for number, picture in enumerate(_in_order(_pictures(path))):
            yield from _still(picture, number * period_s)
    else:
        with opened(path) as container:
            yield from demux(container)


def last_picture(folder: Path) -> Iterator[Packet]:
    for picture in _in_order(_pictures(folder))[-1:]:
        yield from _still(picture, 0)


def _network(camera: Camera, sleep: Sleep) -> Iterator[Packet]:
    while True:
        asked_at = time.monotonic()
        with opened(camera) as container:
            packets = demux(container)
            if has_no_clock(container):
                yield from _by_arrival(packets)
            else:
                yield from _by_media_time(packets)
            if not is_still(container):
                raise StreamError(Reason.CAMERA_LOST, "the stream ended")
        sleep(asked_at + camera.period_s - time.monotonic())


def _by_arrival(packets: Iterator[Packet]) -> Iterator[Packet]:
    for packet in packets:
        packet.at = time.monotonic()
        yield packet
        if time.monotonic() - packet.at > LATE_S:  # what queued up meanwhile would pass for fresh
            raise StreamError(Reason.LATE, "its pictures were not taken in time")


def _by_media_time(packets: Iterator[Packet]) -> Iterator[Packet]:
    clock = MediaClock()
    prompt_at = asked_at = 0.0
    for packet in packets:
        arrival = time.monotonic()
        packet.awaited = arrival - asked_at > AWAITED_S
        packet.at = clock.at(packet.at, arrival)
        packet.late_s = arrival - packet.at
        if not packet.behind:
            prompt_at = arrival
        elif arrival - prompt_at > MAX_LATE_FOR_S:
            raise StreamError(Reason.LATE, "its pictures keep arriving late")
        yield packet
        asked_at = time.monotonic()


def _played_file(path: Path, sleep: Sleep, began_at: float | None) -> Iterator[Packet]:
    with opened(path) as container:
        now = time.monotonic()
        for packet in demux(container):
            packet.at += now if began_at is None else began_at
            if packet.at >= now - LATE_S:
                sleep(packet.at - time.monotonic())
                packet.late_s = time.monotonic() - packet.at
                yield packet
    raise Ended(Reason.CAMERA_LOST, "the file has played to its end")


def _watched_folder(folder: Path, plan: Plan, sleep: Sleep) -> Iterator[Packet]:
    """A picture counts from when it was written. Recent ones found at the start play a period apart."""
    known = set(_pictures(folder))
    waiting = [picture for picture in _in_order(known) if _age_s(picture) < plan.lost_after_s]
    due_at = 0.0
    while True:
        present = set(_pictures(folder))
        arrived = [picture for picture in present - known if abs(_age_s(picture)) >= WRITTEN_AFTER_S]
        known = (known & present).union(arrived)
        if arrived:
            waiting, due_at = _in_order(arrived), 0.0
        while waiting and due_at <= time.monotonic():
            picture = waiting.pop(0)
            at = max(due_at, time.monotonic() - max(_age_s(picture), 0))
            yield from _still(picture, at)
            due_at = 0.0 if arrived else at + plan.source.period_s
        sleep(FOLDER_POLL_S)


def _pictures(folder: Path) -> list[Path]:
    try:
        names = [file for file in folder.iterdir() if file.suffix.lower() in SUFFIXES]
    except OSError as error:
        raise StreamError(Reason.CAMERA_LOST, str(error.strerror)) from None
    return [file for file in names if not file.name.startswith(".")]


def _in_order(pictures: Iterable[Path]) -> list[Path]:
    """By name, with 9 before 10."""
    return sorted(pictures, key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(20), file.name))


def _age_s(file: Path) -> float:
    try:
        return time.time() - file.stat().st_mtime
    except OSError:
        return inf


def _still(picture: Path, at: float) -> Iterator[Packet]:
    with suppress(StreamError), opened(picture) as container:  # one bad file does not stop the camera
        for packet in demux(container):
            packet.at = at
            yield packet
