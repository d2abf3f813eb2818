"""The real daemon, on every kind of thermal camera."""

from io import BytesIO

import av
import cv2
import numpy as np
import pytest

from tests.support import thermal
from tests.support.http_camera import HttpCamera
from tests.support.thermal import KELVIN_PER_COUNT, counts, encoded, spotted
from tests.support.waiting import wait_for

WHOLE = {"A": [0, 0, 1, 1]}
PATIENCE_S = 90


class Folder:
    """A camera that writes its next picture once the daemon has measured the last."""

    def __init__(self, path, subscriber):
        path.mkdir()
        self.path, self._subscriber, self._rng = path, subscriber, np.random.default_rng(0)

    def show(self, frames, **rises_k):
        for _ in range(frames):
            celsius = thermal.switch_celsius(self._rng, **rises_k)
            celsius[tuple(map(round, self._middle("A")))] = 300  # a stuck pixel
            before, hidden = self._measured_at(), self.path / ".next"
            hidden.write_bytes(encoded(counts(celsius), "PNG"))
            hidden.rename(self.path / f"{len(list(self.path.iterdir()))}.png")
            wait_for(lambda before=before: self._measured_at() not in (None, before), PATIENCE_S)

    def _middle(self, pole):
        x0, y0, x1, y1 = np.multiply(thermal.contact_regions()[pole], thermal.SIZE * 2)
        return (y0 + y1) / 2, (x0 + x1) / 2

    def _measured_at(self):
        latest = self._subscriber.latest("/temperature/contacts/B")
        return latest["time"] if latest.get("max_c") else None


def test_one_warming_contact_is_one_alarm_and_load_on_all_three_is_none(site, subscriber, camera):
    folder = Folder(site.folder / "ir", subscriber)
    site.settings["cameras"]["ir"] = {"url": "ir"}
    contacts = {"switch": "021", "phases": thermal.contact_regions()}
    ir = {"kelvin_per_count": KELVIN_PER_COUNT, "ambient_topic": "weather/air", "alarm": {"persist_s": 0.1}}
    site.write(thermal={"ir": {**ir, "parts": {"contacts": contacts}}}, invalid_after_s=600).start()
    subscriber.wait_state(position="closed", quality="good", timeout_s=PATIENCE_S)
    subscriber.client.publish("weather/air", str(thermal.AIR_C), qos=1).wait_for_publish()

    folder.show(1)
    folder.show(4, A=15, B=15, C=15)
    assert subscriber.latest("/contacts/B")["over_ambient_k"] == pytest.approx(18, abs=0.5)
    assert not subscriber.events(alarm="hot_spot")
    folder.show(1, B=6)
    folder.show(4, B=22)
    raised = subscriber.wait_event(alarm="hot_spot", action="raised")
    assert site.metrics()["temperature_celsius", "B", "contacts"] == pytest.approx(45, abs=0.5)
    folder.show(3, B=9)
    assert not subscriber.events(alarm="hot_spot", action="cleared")
    folder.show(3)
    cleared = subscriber.wait_event(alarm="hot_spot", action="cleared")
    picture = site.data / raised["evidence"]
    assert wait_for(lambda: [file for file in picture.glob("*.thermal.jpg") if cv2.imread(file) is not None])
    assert site.stop() == 0

    assert raised["detail"].startswith("switch 021 is closed, and pole B is 22 K above the others")
    assert (raised["subject"], raised["phase"], raised["grade"]) == ("contacts", "B", "major")
    assert subscriber.events(alarm="hot_spot") == [raised, cleared]
    assert site.rows("history", "--kind", "alarm", "--switch", "021") == [raised, cleared]
    trend = [row["max_c"] for row in site.rows("history", "--kind", "temperature") if row["phase"] == "B"]
    assert (round(trend[0]), round(max(trend[:-1])), trend[-1]) == (23, 45, None)


class Serving(HttpCamera):
    def __init__(self, make):
        self._make, self._rng = make, np.random.default_rng(0)
        super().__init__(fps=2)

    def picture(self):
        return self._make(self._rng)


def warm(rng):
    return spotted((40, 30, 50)) + rng.normal(0, 0.05, (120, 160))


def lossless_video(rng):
    file = BytesIO()
    with av.open(file, "w", "matroska") as output:
        stream = output.add_stream("ffv1", rate=5, width=160, height=120, pix_fmt="gray16le")
        for _ in range(3):
            output.mux(stream.encode(av.VideoFrame.from_ndarray(counts(warm(rng)), "gray16le")))
        output.mux(stream.encode(None))
    return file.getvalue()


def test_snapshots_and_streams_give_degrees_and_false_colour_never_does(site, subscriber):
    _, boxes = thermal.equipment_celsius(np.random.default_rng(0), "circuit_breaker")
    with (
        Serving(lambda rng: thermal.flir_jpeg(warm(rng))) as flir,
        Serving(lambda rng: encoded(counts(warm(rng)), "TIFF")) as tiff,
        Serving(lossless_video) as video,
        Serving(lambda rng: encoded(thermal.false_colour(warm(rng)), "JPEG")) as plain,
        Serving(
            lambda rng: encoded(counts(thermal.equipment_celsius(rng, "circuit_breaker")[0]), "PNG")
        ) as bay,
    ):
        urls = {"flir": flir.snapshot_url, "mjpeg": flir.url, "tiff": tiff.snapshot_url}
        urls |= {"video": video.snapshot_url, "plain": plain.snapshot_url, "bay": bay.snapshot_url}
        scale = {"kelvin_per_count": KELVIN_PER_COUNT}
        tables = {name: {**scale, "parts": {name: {"phases": WHOLE}}} for name in urls} | {"bay": scale}
        tables["flir"]["ambient_from_file"] = True
        tables["tiff"]["ambient_region"] = [0.7, 0.7, 1, 1]
        cameras = {name: {"url": url, "period_s": 0.5} for name, url in urls.items()}
        site.write(cameras=cameras, thermal=tables, invalid_after_s=5).start()

        def measured(point):
            def latest():
                return [
                    m.payload for m in subscriber.messages if m.topic.endswith(point) and m.payload["max_c"]
                ]

            return wait_for(latest, PATIENCE_S)[-1]

        for name, ambient_c in (("flir", 12), ("mjpeg", None), ("tiff", 20), ("video", None)):
            point = measured(f"/temperature/{name}/A")
            assert (point["max_c"], point["ambient_c"]) == pytest.approx((70, ambient_c), abs=0.3)
        assert measured(f"/temperature/bay-circuit_breaker/{len(boxes)}")["over_phases_k"] < 2
        alarm = subscriber.wait_event(alarm="no_temperatures", subject="plain", timeout_s=PATIENCE_S)
        assert "false-colour" in alarm["detail"]
        assert subscriber.latest("/temperature/plain/A")["max_c"] is None
