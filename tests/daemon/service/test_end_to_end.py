import csv
import json
import os
import subprocess
from datetime import datetime

import av
import cv2
import psycopg
import pytest

from daemon.demo.site import CLIP, truth
from tests.support.http_camera import HttpCamera
from tests.support.scenes import STREAMS, encode, film, look, noisy
from tests.support.servers import Rtsp
from tests.support.site import COMMAND
from tests.support.waiting import wait_for

PASSWORD = "a@b:/#? +%41"
SCRIPT = [(6.5, "closed"), (5, "open"), (0.5, "closed"), (3, "open"), (2, (1, 0)), (12, "closed")]


@pytest.mark.parametrize("stream", ["h264 with B-frames", "h265"])
def test_an_operation_on_rtsp_reaches_mqtt_both_histories_the_metrics_and_the_evidence(
    site, subscriber, postgres, stream
):
    (site.folder / "password").write_text(PASSWORD + "\n")
    database = postgres.new_database()
    video = encode(site.folder / "bay1.mp4", film(SCRIPT), 10, *STREAMS[stream])
    with Rtsp({"bay1": video}, login=("bay.1", PASSWORD)) as rtsp:
        site.watch(rtsp.url("bay1"), username="bay.1", password_file="password")
        site.write(database={"url": database})
        assert [row["ok"] for row in site.rows("check", "--probe")] == [True] * 4
        site.start()
        subscriber.wait_event(position="closed", previous="open", timeout_s=45)
        state = subscriber.wait_state(position="closed", quality="good")
        assert (site.health()["status"], subscriber.latest("/status")["online"]) == ("ok", True)
        metrics = site.metrics()
        last = subscriber.events(kind="position")[-1]
        wait_for(lambda: len(list((site.data / last["evidence"]).glob("*"))) == 3)
        wait_for(lambda: site.metrics()["backlog_events", "postgresql"] == 0)
        assert site.stop() == 0

    subscriber.wait_state(quality="invalid", reason="stopped")
    wait_for(lambda: subscriber.latest("/status") == {"online": False})
    events = subscriber.events()
    _, opened, closed = subscriber.events(kind="position")
    assert subscriber.positions() == ["closed", "open", "closed"]
    assert [event["seq"] for event in events] == list(range(1, len(events) + 1))
    assert state["since"] == closed["time"] > closed["started_at"]
    apart = datetime.fromisoformat(closed["time"]) - datetime.fromisoformat(opened["time"])
    assert apart.total_seconds() == pytest.approx(10.5, abs=0.6)
    assert opened["poles"] == dict.fromkeys("ABC", "open")
    assert opened["model"] == f"reader-{opened['model_sha256'][:6]}"

    assert site.rows("history") == events
    assert [row["position"] for row in site.rows("history", "--at", opened["confirmed_at"])] == ["open"]
    with psycopg.connect(database) as connection:
        assert [row[0] for row in connection.execute("SELECT payload FROM events ORDER BY seq")] == events

    assert metrics["frames_received_total", "bay1"] > 150 > metrics["frames_judged_total", "bay1"] > 15
    assert metrics["camera_received_fps", "bay1"] > metrics["camera_judged_fps", "bay1"] > 0
    assert metrics["switch_position", "021", "closed"] == metrics["switch_quality", "021", "good"] == 1
    for histogram in (
        "decode_seconds",
        "queue_seconds",
        "inference_seconds",
        "frame_to_publish_seconds",
        "batch_size",
    ):
        assert metrics[f"{histogram}_count",] > 0

    after, before, clip = sorted((site.data / opened["evidence"]).iterdir())
    for picture, shown, other in ((before, "closed", "open"), (after, "open", "closed")):
        pixels = cv2.imread(str(picture))
        assert cv2.norm(pixels, look(shown)) < cv2.norm(pixels, look(other))
    with av.open(str(clip)) as container:
        frames = [frame.to_ndarray(format="bgr24") for frame in container.decode(video=0)]
    assert cv2.norm(frames[0], look("closed")) < cv2.norm(frames[0], look("open"))
    assert cv2.norm(frames[-1], look("open")) < cv2.norm(frames[-1], look("closed"))


def test_snapshots_a_folder_and_a_file_are_cameras_too(site, subscriber):
    (drop := site.folder / "drop").mkdir()

    def put(name, what, number):
        cv2.imwrite(str(drop / f"{name}{number}.jpg"), noisy(look(what), number))
        return drop / f"{name}{number}.jpg"

    for number in range(4):
        os.utime(put("a-last-year", "open", number), (1e9, 1e9))
        put("b-now", "closed", number)
    (site.folder / "password").write_text("x@dy")  # encoded, it looks like a frame number: %40d
    video = encode(site.folder / "file.mp4", film([(3, "closed"), (3, "open")]))
    with HttpCamera(login=("u", "x@dy")) as camera:
        site.watch(camera.snapshot_url, "=snapshot", "one", username="u", password_file="password")
        site.watch("drop", "folder", "two", period_s=0.5).watch(video, "file", "three").start()
        for switch in ("=snapshot", "folder"):
            subscriber.wait_state(switch, position="closed")
        camera.look = "open"
        numbers = iter(range(1000))
        wait_for(lambda: put("c-new", "open", next(numbers)) and "open" in subscriber.positions("folder"))
        for switch in ("folder", "=snapshot"):
            subscriber.wait_state(switch, position="open", quality="good")
    subscriber.wait_state("file", position="open", quality="questionable", reason="camera_lost")
    assert [subscriber.positions(switch) for switch in ("=snapshot", "folder", "file")] == [
        ["closed", "open"]
    ] * 3
    rows = csv.DictReader(site.run("history", "--format", "csv", "--kind", "position").stdout.splitlines())
    assert {row["switch"] for row in rows} == {"'=snapshot", "folder", "file"}


def test_the_demo_shows_every_operation_of_its_clip(tmp_path):
    demo = subprocess.run(
        [*COMMAND, "demo", "--format", "json"], capture_output=True, check=True, cwd=tmp_path
    )
    events = [json.loads(line) for line in demo.stdout.splitlines()]
    for name, switch in truth(CLIP).items():
        shown = [
            event["position"]
            for event in events
            if (event["kind"], event.get("switch")) == ("position", name)
        ]
        assert shown == [switch["initial"], *(true["position"] for true in switch["events"])]
