"""Faults by the hundred. These take minutes: `scripts/test -m slow`."""

import signal
import time

import psutil
import pytest

from daemon.cameras import sources
from daemon.cameras.messages import Tally
from daemon.cameras.packets import StreamError
from daemon.cameras.watching import Watch
from daemon.config.loading import load
from daemon.config.plan import plan_cameras
from detectors.runtime.reader import Reader
from tests.support.http_camera import HttpCamera
from tests.support.waiting import wait_for

pytestmark = pytest.mark.slow


def test_500_killed_workers_leave_no_trace_and_disturb_no_other(site, subscriber, camera):
    site.start()
    subscriber.wait_state(quality="good")
    spared = set(site.children("worker"))
    with HttpCamera(fps=5) as victims:
        for number in range(10):
            site.watch(victims.url, f"s{number}", f"c{number}")
        site.write().process.send_signal(signal.SIGHUP)
        wait_for(lambda: len(site.children("worker")) == 11)
        subscriber.wait_state("s9", quality="good")
        supervisor = site.family()[0]
        series, descriptors, memory = set(site.metrics()), supervisor.num_fds(), supervisor.memory_info().rss
        killed = set()
        while len(killed) < 500:
            for worker in wait_for(lambda: set(site.children("worker")) - spared - killed):
                worker.kill()
                killed.add(worker)
            time.sleep(0.4)  # so that some die while they send
        wait_for(lambda: len(site.children("worker")) == 11 and supervisor.num_fds() <= descriptors + 2)
    assert set(site.metrics()) == series
    assert supervisor.memory_info().rss < memory + 10e6
    assert not [process for process in site.family() if process.status() == psutil.STATUS_ZOMBIE]
    assert len(subscriber.events(switch="021")) == 2


def test_100_killed_detectors_invent_and_lose_nothing(site, subscriber, camera):
    site.start()
    subscriber.wait_state(quality="good")
    workers = site.children("worker")
    for number in range(100):
        [detector] = wait_for(lambda: site.children("detector"))
        time.sleep(number % 4 * 0.3)
        detector.kill()
        detector.wait(10)
    camera.look = "open"
    subscriber.wait_state(position="open", quality="good")
    assert (subscriber.positions(), site.children("worker")) == (["closed", "open"], workers)


def test_1000_cycles_of_open_decode_and_fail_keep_memory_flat(site, camera):
    camera.fps, camera.frames = 1000, 3
    plan, tally, process = plan_cameras(load(site.config).settings)["bay1"], Tally(), psutil.Process()
    watch, sizes = Watch(plan, Reader(), tally), []
    for _ in range(1000):
        with pytest.raises(StreamError):
            for packet in sources.live(plan):
                list(watch.feed(packet))
        list(watch.finish())
        tally.clear()
        sizes.append((process.memory_info().rss, process.num_fds()))
    assert sizes[-1][0] < sizes[200][0] + 10e6
    assert sizes[-1][1] <= sizes[200][1] + 2
