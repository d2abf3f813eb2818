import json
import sys

import numpy as np
import onnxruntime
import pytest
from PIL import Image

from detectors.errors import DetectorError
from detectors.runtime import backends
from detectors.runtime.detection import Detection
from detectors.runtime.finder import Finder, model_path
from detectors.runtime.fitting import fitted, with_channels
from detectors.runtime.merging import Merger
from detectors.runtime.reader import SHIPPED as READER
from detectors.runtime.reader import Reader
from tests.support.commands import started
from tests.support.yard import rightly_found, yard_frame


@pytest.fixture(scope="module")
def finder():
    return Finder()


def test_each_pole_is_found_once_whatever_else_is_in_the_batch(finder):
    picture, poles = yard_frame()
    small = fitted(with_channels(picture, 1), finder.size)
    blank = [np.zeros(shape, np.uint8) for shape in (small.shape, (1, 1), (3, 4000, 3))]
    whole, shrunk, *empty = finder.find([picture, small, *blank], 0.5)
    assert rightly_found(whole, poles) == len(whole) == len(poles)
    assert np.array([one.box for one in shrunk]) * 1.5 == pytest.approx(np.array([one.box for one in whole]))
    assert empty == [[], [], []]
    assert finder.find([]) == []


def test_tiling_finds_poles_that_are_too_small_in_the_whole_picture(finder):
    picture, poles = yard_frame()
    wide = np.pad(fitted(picture, finder.size), ((0, 0), (2400, 200), (0, 0)), constant_values=114)
    poles = [(position, box / 1.5 + (2400, 0, 2400, 0)) for position, box in poles]
    assert rightly_found(finder.find([wide], 0.5)[0], poles) < 3
    [found] = finder.find([wide], 0.65, tile=True)
    assert rightly_found(found, poles) == len(found) >= 5


def test_an_open_pole_needs_a_higher_score_unless_one_threshold_is_asked_for(finder):
    score = (finder.card.thresholds.score + finder.card.thresholds.open) / 2
    opened, closed = (Detection(f"a-{position}", score, (0, 0, 9, 9)) for position in ("open", "closed"))
    assert [finder.card.reports(one, None) for one in (opened, closed)] == [False, True]
    assert finder.card.reports(opened, score)


def test_doubt_of_the_type_hides_no_pole_and_a_part_of_one_is_no_other():
    merger = Merger(("a-open", "b-open", "a-closed"), overlap=0.5)
    boxes = np.array([[0, 0, 100, 20], [2, 0, 102, 20], [5, 2, 40, 18], [0, 30, 100, 50]], float)
    scores = np.array([[0.4, 0.45, 0], [0.3, 0.4, 0], [0, 0, 0.6], [0.3, 0, 0.3]])
    [found] = merger.merge(boxes, scores, 0.5)
    assert (found.label, found.score) == ("b-open", pytest.approx(0.85))
    assert 0 < found.box[0] < 1


def test_detect_needs_no_torch_and_answers_for_every_good_picture(tmp_path):
    picture, poles = yard_frame()
    Image.fromarray(picture).save(tmp_path / "yard.png")
    (tmp_path / "empty.jpg").touch()
    words = ("detect", tmp_path / "empty.jpg", tmp_path / "yard.png", "--draw", tmp_path, "--min-score=0.5")
    done = started(*words, "--format", "json", without=["torch", "onnx"])
    assert done.returncode == 2
    assert "empty.jpg: not a whole picture" in done.stderr
    [row] = map(json.loads, done.stdout.splitlines())
    assert row["file"] == str(tmp_path / "yard.png")
    assert [set(one) for one in row["detections"]] == [{"label", "score", "box"}] * len(poles)
    assert Image.open(tmp_path / "yard.boxes.jpg").size == picture.shape[1::-1]


def test_a_model_of_the_other_kind_is_refused():
    with pytest.raises(DetectorError, match="not a model that finds boxes"):
        Finder(READER)
    with pytest.raises(DetectorError, match="not a reader"):
        Reader(model_path("emb-yolo"))


def test_cuda_without_a_driver_fails_clearly_and_auto_says_what_it_chose(monkeypatch, caplog):
    monkeypatch.setattr(backends, "has_driver", lambda: False)
    with pytest.raises(DetectorError, match="no NVIDIA driver"):
        Finder(device="cuda")
    with caplog.at_level("INFO"):
        assert Reader(device="auto").backend.name == "cpu"
    assert "runs on the CPU: no NVIDIA driver" in caplog.text


@pytest.mark.filterwarnings("ignore:Specified provider")
@pytest.mark.skipif(backends.CUDA in onnxruntime.get_available_providers(), reason="needs the CPU's build")
def test_a_silent_fall_back_to_the_cpu_does_not_pass_for_cuda(monkeypatch):
    monkeypatch.setattr(backends, "has_driver", lambda: True)
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [backends.CUDA, backends.CPU])
    monkeypatch.setitem(sys.modules, "detectors.runtime.torch_backend", None)
    with pytest.raises(DetectorError, match="no card or no CUDA libraries"):
        Reader(device="cuda")
