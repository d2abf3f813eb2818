"""The daemon on RTSP cameras, and the meters on it."""

import re
import resource
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace

from benchmarks.cameras.footage import GROUP_S
from tests.support.scenes import SWITCHES
from tests.support.servers import Mosquitto, Rtsp
from tests.support.site import Site
from tests.support.subscriber import Subscriber
from tests.support.waiting import wait_for


@contextmanager
def running(videos):
    """Camera `cN` plays the Nth video, and shows the switches `cN-021` and `cN-022`, of three poles each."""
    with suppress(ValueError):  # as the systemd unit does; it needs root
        resource.setrlimit(resource.RLIMIT_NICE, (20, 20))
    with ExitStack() as stack:
        enter = stack.enter_context
        site = enter(Site(Path(enter(tempfile.TemporaryDirectory()))))
        cameras = {f"c{number}": video for number, video in enumerate(videos)}
        rtsp, broker = enter(Rtsp(cameras, stagger_s=GROUP_S)), enter(Mosquitto(site.folder))
        for camera in cameras:
            for name, switch in SWITCHES.items():
                site.watch(rtsp.url(camera), f"{camera}-{name}", camera, switch["poles"])
        site.write(mqtt={"url": broker.url}).run("check")
        rig = SimpleNamespace(site=site, rtsp=rtsp, subscriber=enter(Subscriber(broker.port)))
        rig.started_at = time.monotonic()
        site.start()
        yield rig


def wait_until_good(rig):
    """The seconds from the start until the first switch was good, and until all had been."""

    def first_good():
        good = [m for m in reversed(rig.subscriber.messages) if m.payload.get("quality") == "good"]
        first = {message.payload["switch"]: message.at - rig.started_at for message in good}
        return len(first) == len(rig.site.settings["switches"]) and first.values()

    seconds = wait_for(first_good, 90)
    return min(seconds), max(seconds)


def cpu_s(processes):
    """From the scheduler's own count, which is finer than the clock's ticks."""
    threads = (
        file for process in processes for file in Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    )
    return sum(int(file.read_text().split()[0]) for file in threads) / 1e9


def cpu_ms_a_second(processes, seconds):
    before, began = cpu_s(processes), time.monotonic()
    time.sleep(seconds)
    return 1000 * (cpu_s(processes) - before) / (time.monotonic() - began)


def pss_mb(processes, part="Pss"):
    rollups = (Path(f"/proc/{process.pid}/smaps_rollup").read_text() for process in processes)
    return (
        sum(int(re.search(rf"^{part}: +(\d+)", rollup, re.MULTILINE)[1]) for rollup in rollups) * 1024 / 1e6
    )
