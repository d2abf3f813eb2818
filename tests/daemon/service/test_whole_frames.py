import numpy as np

from detectors.synthetic.yard import Pose, Yard
from tests.support.scenes import SIZE, encode, film
from tests.support.servers import Rtsp

EASY_VIEW = 13  # the shipped EMB-YOLO finds its first pole in both positions


def test_four_rtsp_cameras_are_judged_by_emb_yolo_in_shared_batches(site, subscriber):
    yard = Yard.random(np.random.default_rng(EASY_VIEW), "single-arm-horizontal", SIZE)
    closed, opened = (yard.draw(Pose(((travel,) * 3,)))[..., ::-1] for travel in (0, 1))
    region = list(yard.view.fractions(yard.view.region(yard.switches[0], 0)))
    video = encode(site.folder / "bay.mp4", film([(11, closed), (30, opened)], 3), 3)
    bays = [f"bay{number}" for number in range(4)]
    with Rtsp(dict.fromkeys(bays, video)) as rtsp:
        for bay in bays:
            site.watch(rtsp.url(bay), bay, bay, {"A": region})
            site.settings["switches"][bay]["judge"] = "emb-yolo"
        site.write(detector={"deadline_ms": 100}).start()
        for bay in bays:
            assert subscriber.wait_event(switch=bay, previous="closed", timeout_s=60)["position"] == "open"
            assert subscriber.events(switch=bay, kind="position")[0]["model"].startswith("emb-yolo-")
        metrics = site.metrics()
    assert metrics["batch_size_sum",] > metrics["batch_size_count",]
