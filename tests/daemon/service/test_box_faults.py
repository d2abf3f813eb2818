"""The disk, the clock and the service manager."""

import os
import signal
import socket
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.faults import SmallDisk, WallClock
from tests.support.servers import HOST, free_port
from tests.support.site import COMMAND
from tests.support.waiting import wait_for

UNIT = Path(__file__).parents[3] / "systemd" / "bladewatch.service"


def survives(site, camera, subscriber, harm, mend):
    site.start()
    subscriber.wait_state(quality="good")
    harm()
    camera.look = "open"
    subscriber.wait_state(position="open")
    subscriber.wait_event(alarm="storage_trouble", action="raised")
    assert site.health()["status"] == "degraded"
    site.stop(signal.SIGKILL)
    site.start()
    camera.look = "closed"
    subscriber.wait_state(position="closed", quality="good")
    mend()
    subscriber.wait_event(alarm="storage_trouble", action="cleared")
    wait_for(lambda: site.rows("history") == subscriber.events())
    assert subscriber.positions() == ["closed", "open", "closed"]
    assert len({event["epoch"] for event in subscriber.events()}) == 1


def test_a_locked_database_and_a_kill_lose_nothing(site, camera, subscriber):
    site.data.mkdir()
    with closing(sqlite3.connect(site.data / "history.db", isolation_level=None)) as other:
        survives(site, camera, subscriber, lambda: other.execute("BEGIN IMMEDIATE"), other.rollback)


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
def test_a_full_disk_and_a_kill_lose_nothing(site, camera, subscriber):
    with SmallDisk(site.data) as disk:
        survives(site, camera, subscriber, disk.fill, disk.free)


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a small disk needs root")
def test_it_starts_on_a_disk_that_filled_up_after_a_clean_stop(site, camera, subscriber):
    with SmallDisk(site.data) as disk:
        site.start()
        subscriber.wait_state(quality="good")
        site.stop()
        disk.fill()
        camera.look = "open"
        site.start()
        subscriber.wait_state(position="open", quality="good")


def test_a_damaged_history_raises_an_alarm_and_monitoring_goes_on(site, camera, subscriber):
    site.data.mkdir()
    (site.data / "history.db").write_bytes(b"damage" * 1000)
    site.start()
    subscriber.wait_state(position="closed", quality="good")
    assert "history.db.damaged-1" in subscriber.wait_event(alarm="history_damaged")["detail"]


def test_steps_of_the_clock_disturb_neither_timers_nor_order(site, camera, subscriber):
    clock = WallClock(site.folder)
    site.start(**clock.environment)
    subscriber.wait_state(quality="good")
    for offset, look in (("+3600", "open"), ("-3600", "closed"), ("-57y", "open")):
        camera.look = look
        clock.set(offset)
        subscriber.wait_state(position=look, quality="good", timeout_s=10)
    subscriber.wait_event(alarm="clock_trouble", action="raised")
    assert [event["quality"] for event in subscriber.events(kind="quality")] == ["good"]
    assert not subscriber.events(kind="position")[-1]["clock_trusted"]
    site.stop()
    site.start(**clock.environment)
    assert subscriber.wait_state(position="open", quality="good")["valid_until"] < "2000"
    assert [event["position"] for event in site.rows("history", "--kind", "position")] == [
        "closed",
        "open",
    ] * 2


def test_a_dead_camera_feeds_the_watchdog_and_a_hung_supervisor_does_not(site, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0{tmp_path.name}-{os.getpid()}")
        systemd.settimeout(30)
        site.watch(f"rtsp://{HOST}:{free_port()}/dead").start(NOTIFY_SOCKET=f"@{tmp_path.name}-{os.getpid()}")
        assert [systemd.recv(99) for _ in range(4)] == [b"READY=1", *[b"WATCHDOG=1"] * 3]

        # Only its main loop hangs, on a file that never opens. Its other threads run on.
        text = site.config.read_text()
        site.config.unlink()
        os.mkfifo(site.config)
        site.process.send_signal(signal.SIGHUP)
        wait_for(lambda: site.request("/healthz")[0] == 503)
        systemd.settimeout(3)
        began = time.monotonic()
        with pytest.raises(TimeoutError):
            while time.monotonic() - began < 1:
                systemd.recv(99)
        site.config.write_text(text)
        assert systemd.recv(99) == b"WATCHDOG=1"
        assert site.stop() == 0
        assert b"STOPPING=1" in iter(lambda: systemd.recv(99), None)


def test_a_second_daemon_on_the_same_folder_or_port_is_refused(site):
    site.write().start()
    assert "a daemon is using this data_dir" in site.run("run", status=2).stderr
    assert "http.listen: Address already in use" in site.write(data_dir="other").run("run", status=2).stderr


def test_systemd_accepts_the_unit_and_finds_it_hardened(tmp_path):
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace("/opt/bladewatch/bin/bladewatch", COMMAND[0]))
    for check in (["verify", "--recursive-errors=no"], ["security", "--offline=true", "--threshold=20"]):
        result = subprocess.run(["systemd-analyze", *check, unit], capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr


def test_the_units_reload_needs_no_password(site):
    site.watch("rtsp://127.0.0.1/1", username="viewer", password_file="out-of-reach" * 30)
    check = UNIT.read_text().partition("ExecReload=")[2].partition("--config")[0]
    site.run(*check.split()[1:])
    assert "cameras.bay1.password_file: File name too long" in site.run("check", status=2).stderr
