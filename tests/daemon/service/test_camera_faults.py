import signal
import time
from urllib.parse import quote

import av
import psutil
import pytest

from tests.support.http_camera import HttpCamera
from tests.support.link import Link
from tests.support.scenes import encode, film
from tests.support.servers import HOST, Rtsp, certificate, free_port
from tests.support.waiting import wait_for

QUICK = {"questionable_after_s": 4, "invalid_after_s": 7, "frozen_after_s": 6}


def gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_pulling_a_camera_lowers_the_quality_on_time_and_changes_no_position(site, subscriber):
    video = encode(site.folder / "bay1.mp4", film([(20, "closed")]))
    with Rtsp({"bay1": video}) as rtsp, Link(rtsp.port) as cable:
        url = f"rtsp://{HOST}:{cable.port}/bay1"
        site.watch(url).watch(url, "022").write(**QUICK).start()
        subscriber.wait_state(quality="good")
        cable.cut()
        pulled_at = time.monotonic()
        for quality, after_s in (("questionable", 4), ("invalid", 7)):
            subscriber.wait_state(quality=quality, reason="camera_lost", position="closed")
            assert after_s - 2.5 < time.monotonic() - pulled_at < after_s + 1.5  # it last judged a keyframe
        subscriber.wait_event(alarm="camera_lost", action="raised")
        assert site.health() == {
            "status": "degraded",
            "problems": [{"alarm": "camera_lost", "subject": "bay1"}],
        }
        cable.mend()
        subscriber.wait_event(alarm="camera_lost", action="cleared")
        subscriber.wait_state(quality="good")
        cable.cut()
        began = time.monotonic()
        assert site.stop() == 0
        assert time.monotonic() - began < 5
    assert subscriber.positions() == ["closed"]
    assert [event["action"] for event in subscriber.events(kind="alarm")] == ["raised", "cleared"]


def test_dead_cameras_have_each_their_reason_hold_up_no_other_and_rejoin(site, subscriber, camera):
    secret, closed_port = "MARKED p@ss", free_port()
    (site.folder / "password").write_text(secret)
    login = {"username": "u", "password_file": "password"}
    with HttpCamera(login=("u", "another")) as locked, HttpCamera() as mute:
        mute.cut()
        site.watch(f"http://u:{quote(secret)}@{HOST}:{closed_port}/stream", "refused", "c1")
        site.watch(locked.url, "locked", "c2", **login).watch(mute.url, "mute", "c3", **login).start()
        started_at = time.monotonic()
        subscriber.wait_state(quality="good")
        camera.look = "open"
        subscriber.wait_state(position="open", timeout_s=6)
        reasons = {"refused": "camera_refused", "locked": "camera_unauthorised", "mute": "camera_lost"}
        for switch, reason in reasons.items():
            subscriber.wait_state(switch, position=None, quality="invalid", reason=reason)
        assert locked.requests < 12 + (time.monotonic() - started_at)
        assert site.log.count("camera_unauthorised") == site.log.count("camera_refused") == 1
        everything = [
            site.request("/metrics")[1],
            *(" ".join(process.cmdline()) for process in site.family()),
        ]

        locked.login = ("u", secret)
        mute.mend()
        with HttpCamera(port=closed_port):
            for switch in reasons:
                subscriber.wait_state(switch, position="closed", quality="good")
    probe = site.run("check", "--probe", status=1)
    everything += [
        site.log,
        str(subscriber.messages),
        site.run("history", "--format", "json").stdout,
        probe.stdout,
    ]
    assert "MARKED" not in "".join(everything)


def test_a_camera_s_certificate_is_checked(site, camera):
    own, _ = certificate(site.folder, "own"), certificate(site.folder, "other")
    with (
        Rtsp({"bay1": encode(site.folder / "bay1.mp4", film([(3, "closed")]))}) as rtsp,
        Link(rtsp.port, own) as rtsps,
        Link(camera.server_port, own) as https,
    ):
        for url in (f"rtsps://{HOST}:{rtsps.port}/bay1", f"https://{HOST}:{https.port}/stream"):
            site.watch(url, ca_file="own.pem").run("check", "--probe")
            site.watch(url, ca_file="other.pem").run("check", "--probe", status=1)
            site.watch(url).run("check", "--probe", status=1)


def test_a_repeated_picture_is_frozen_and_a_still_scene_is_not(site, subscriber, camera):
    with HttpCamera() as still:
        site.watch(still.url, "022", "bay2").write(**QUICK).start()
        subscriber.wait_state(quality="good")
        camera.frozen = True
        subscriber.wait_state(quality="invalid", reason="frozen")
        camera.frozen = False
        subscriber.wait_state(quality="good")
        assert [event["quality"] for event in subscriber.events(kind="quality", switch="022")] == ["good"]


def test_a_stopped_worker_lowers_the_quality_and_is_replaced(site, subscriber, camera):
    site.start()
    subscriber.wait_state(quality="good")
    [worker] = site.children("worker")
    worker.send_signal(signal.SIGSTOP)
    subscriber.wait_state(quality="questionable")
    camera.look = "open"
    assert subscriber.wait_event(position="open", kind="position", timeout_s=40)["while_unobserved"]
    assert site.metrics()["restarts_total", "camera bay1"] == 1
    assert not worker.is_running()


def test_a_new_size_rescales_the_regions_and_a_new_shape_does_not(site, subscriber, camera):
    camera.size = (1280, 720)
    site.start()
    subscriber.wait_state(quality="good")
    camera.size, camera.look = (640, 360), "open"
    subscriber.wait_state(position="open", quality="good")
    camera.size, camera.look = (640, 480), "cropped"
    subscriber.wait_state(position="open", quality="invalid", reason="view_moved")


def test_without_a_keyframe_it_waits_and_says_so(site, subscriber):
    whole = encode(site.folder / "whole.ts", film([(14, "closed")]), params="repeat-headers=1", keyint=80)
    with av.open(str(whole)) as source, av.open(str(site.folder / "late.ts"), "w") as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        for packet in list(source.demux(video=0))[5:-1]:
            packet.stream = stream
            target.mux(packet)
    site.watch("late.ts").start()
    subscriber.wait_state(quality="invalid", reason="waiting_for_keyframe")
    subscriber.wait_state(position="closed", quality="good")
    metrics = site.metrics()
    assert (metrics["frames_dropped_total", "bay1"], metrics["restarts_total", "camera bay1"]) == (75, 0)


def test_a_killed_fork_server_leaves_no_orphans(site, subscriber, camera):
    site.start()
    subscriber.wait_state(quality="good")
    children = site.children("worker") + site.children("detector")
    children[0].parent().kill()
    wait_for(lambda: all(map(gone, children)))
    camera.look = "open"
    subscriber.wait_state(position="open", quality="good")


@pytest.mark.parametrize("role", ["worker", "detector"])
def test_killed_children_come_back_and_leave_nothing_behind(site, subscriber, camera, role):
    site.start()
    subscriber.wait_state(quality="good")
    supervisor, size = site.family()[0], len(site.family())
    series, descriptors = set(site.metrics()), supervisor.num_fds()
    for _ in range(4):
        [child] = wait_for(lambda: site.children(role))
        child.kill()
        child.wait(10)
    camera.look = "open"
    subscriber.wait_state(position="open", quality="good")
    assert set(site.metrics()) == series
    wait_for(lambda: supervisor.num_fds() <= descriptors + 2)
    family = site.family()
    assert len(family) == size
    site.stop(signal.SIGKILL)
    wait_for(lambda: all(map(gone, family)))
    assert subscriber.positions() == ["closed", "open"]
