"""What the daemon makes of detections. A scripted finder stands in, so that each can be chosen."""

import pytest

from daemon.config.loading import load
from daemon.inference import models
from daemon.provisional import Provisional
from daemon.replay import replay
from daemon.survey import Proposal
from detectors.runtime.boxes import in_pixels
from detectors.runtime.crops import window
from detectors.runtime.detection import Detection
from detectors.runtime.reader import Reader
from tests.support.scenes import POLES, encode, film

SCRIPT = [(11, "closed"), (6, "open")]


@pytest.fixture
def says(monkeypatch, site):
    """The finder's word for each true position. Where it has none, it finds nothing."""
    words, reader = {"closed": "closed", "open": "open"}, Reader()

    class Scripted:
        name, sha256 = "emb-yolo-000000", "0" * 64

        def find(self, pictures):
            [grey] = pictures
            scores = reader.read_picture(window(grey, POLES["A"])).scores
            word = words.get(max(scores, key=scores.get))
            boxes = (in_pixels(region, grey.shape[::-1]) for region in POLES.values())
            return [[Detection(f"centre-break-{word}", 0.9, box) for box in boxes if word]]

    monkeypatch.setattr(models, "Finder", lambda *_, **__: Scripted())
    site.watch(encode(site.folder / "bay1.mp4", film(SCRIPT), 10))
    return words


def changes(site, judge=None):
    if judge:
        site.settings["switches"]["021"]["judge"] = judge
    return [event for event in replay(load(site.write().config)) if event["kind"] == "position"]


@pytest.mark.parametrize(
    ("judge", "when_open", "told"),
    [
        ("emb-yolo", "open", ["closed", "open"]),
        ("emb-yolo", None, ["closed"]),
        ("both", "open", ["closed", "open"]),
        ("both", "closed", ["closed"]),
        ("both", None, ["closed"]),
        ("reader", None, ["closed", "open"]),
    ],
)
def test_a_position_needs_the_word_of_each_judge(site, says, judge, when_open, told):
    says["open"] = when_open
    events = changes(site, judge)
    assert [(event["position"], event["quality"]) for event in events] == [(one, "good") for one in told]
    model = events[0]["model"]
    assert ("reader" in model, "emb-yolo" in model) == (judge != "emb-yolo", judge != "reader")


def test_a_camera_with_no_regions_is_watched_but_never_vouched_for(site, says):
    site.settings["switches"] = {}
    told = [(e["switch"], e["position"], e["quality"], e["reason"], len(e["poles"])) for e in changes(site)]
    assert told == [("bay1-1", end, "questionable", "provisional", 3) for end in ("closed", "open")]
    assert not site.data.exists()


def test_provisional_names_last_until_the_camera_has_regions(site):
    def names():
        return list(Provisional(load(site.config).settings).settings.switches)

    site.write(cameras={"bay1": {"url": "bay1.mp4"}}, switches={})
    found = [Proposal({"A": (0.1, 0.1, 0.3, 0.2)}, "knife-open", "open", 0.9)]
    for _ in range(2):
        assert Provisional(load(site.config).settings).adopt("bay1", found)
    assert names() == ["bay1-1", "bay1-2"]
    site.watch("bay1.mp4")
    assert names() == ["021"]
