import json
from pathlib import Path

import av
import cv2
import numpy as np
import onnx
import pytest

from daemon.cameras.corroboration import corroborated
from detectors.errors import DetectorError
from detectors.runtime.crops import cut
from detectors.runtime.limits import within_limits
from detectors.runtime.reader import SHIPPED, Reader
from detectors.runtime.thresholds import Thresholds
from detectors.training.metadata import save_with

DEMO = Path(__file__).parents[2] / "daemon" / "demo"
FIRST = json.loads((DEMO / "yard.json").read_text())["switches"]["021"]


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.fixture(scope="module")
def crops(reader):
    """The demo's first switch in each position."""
    opening = FIRST["events"][0]
    times = {
        "closed": opening["started_s"] - 1,
        "intermediate": (opening["started_s"] + opening["at_rest_s"]) / 2 - 0.3,
        "open": opening["at_rest_s"] + 1,
    }
    with av.open(DEMO / "yard.mp4") as file:
        frames = file.decode(video=0)
        greys = {
            position: next(frame for frame in frames if frame.time >= at_s).to_ndarray(format="gray")
            for position, at_s in times.items()
        }
    return {
        position: np.stack([cut(grey, region, reader.size) for region in FIRST["poles"].values()])
        for position, grey in greys.items()
    }


def positions(reader, crops):
    """Of a switch's three poles."""
    return {reading.position for reading in corroborated(reader.read(crops))}


@pytest.mark.parametrize("position", ["closed", "intermediate", "open"])
def test_each_position_is_read_in_full_and_limited_range(reader, crops, position):
    limited = (16 + crops[position] * (219 / 255)).astype(np.uint8)
    assert positions(reader, crops[position]) == positions(reader, limited) == {position}


def test_open_needs_more_pixels_than_closed(reader, crops):
    opened = corroborated(reader.read(crops["open"]))[0]
    assert [within_limits(opened, length_px).position for length_px in (96, 95)] == ["open", "unknown"]


def test_a_gap_alone_is_not_open_while_the_blades_are_out_of_sight(reader, crops):
    assert {(one.position, one.gap_clear) for one in reader.read(crops["open"])} == {("unknown", True)}


def test_travel_and_the_blade_map_follow_the_blade(reader, crops):
    closed, between, opened = (reader.read(crops[p])[0] for p in ("closed", "intermediate", "open"))
    assert closed.travel < 0.1 < between.travel < 0.8 < opened.travel
    middle = closed.blade.shape[1] // 2
    assert closed.blade[:, middle].max() > 0.5 > opened.blade[:, middle].max()


SPOILT = {
    "black": lambda crops: crops * 0,
    "dark": lambda crops: crops // 100 + np.random.default_rng(0).integers(14, 20, crops.shape, np.uint8),
    "dazzled": lambda crops: (crops * 4.0 + 240).clip(0, 255).astype(np.uint8),
    "covered": lambda crops: np.where(np.arange(crops.shape[2]) < 20, crops, 70),
    "noise": lambda crops: np.random.default_rng(0).integers(0, 256, crops.shape, np.uint8),
    "tiny": lambda crops: np.stack(
        [
            cv2.resize(cv2.resize(crop, (16, 5), interpolation=cv2.INTER_AREA), crop.shape[::-1])
            for crop in crops
        ]
    ),
}


@pytest.mark.parametrize("way", SPOILT)
def test_an_unreadable_region_is_unknown(reader, crops, way):
    assert positions(reader, SPOILT[way](np.concatenate(list(crops.values())))) == {"unknown"}


def test_a_reading_does_not_depend_on_its_batch(reader, crops):
    batch = np.concatenate(list(crops.values()))
    for crop, together in zip(batch, reader.read(batch), strict=True):
        assert reader.read(crop[None])[0].scores == pytest.approx(together.scores, abs=1e-4)
        assert sum(together.scores.values()) == pytest.approx(1, abs=1e-4)
    assert reader.read(batch[:0]) == []


@pytest.mark.parametrize(
    ("likeliest", "score", "earthing", "verdict"),
    [
        ("open", 0.9, False, "open"),
        ("open", 0.85, False, "unknown"),
        ("closed", 0.85, False, "closed"),
        ("closed", 0.85, True, "unknown"),
        ("closed", 0.9, True, "closed"),
        ("intermediate", 0.7, False, "intermediate"),
        ("intermediate", 0.5, False, "unknown"),
        ("no_switch", 1.0, False, "unknown"),
    ],
)
def test_the_dangerous_answer_needs_the_strict_threshold(likeliest, score, earthing, verdict):
    scores = dict.fromkeys(("open", "closed", "intermediate", "no_switch"), (1 - score) / 3) | {
        likeliest: score
    }
    assert Thresholds(open=0.9, closed=0.8, intermediate=0.6).verdict(scores, earthing) == verdict


def test_classes_map_by_name_and_the_name_follows_the_file(reader, crops, tmp_path):
    save_with(
        onnx.load(SHIPPED), tmp_path / "r.onnx", classes=["closed", "open", "intermediate", "no_switch"]
    )
    swapped = Reader(tmp_path / "r.onnx")
    assert swapped.read(crops["closed"])[0].scores["open"] > 0.5
    assert swapped.name != reader.name


def test_a_file_that_is_no_reader_is_refused(tmp_path):
    (tmp_path / "junk.onnx").write_text("junk")
    bare = onnx.load(SHIPPED)
    bare.ClearField("metadata_props")
    onnx.save(bare, tmp_path / "bare.onnx")
    for name in ("junk.onnx", "bare.onnx", "missing.onnx"):
        with pytest.raises(DetectorError, match=name):
            Reader(tmp_path / name)


@pytest.mark.parametrize(
    ("position", "length_px", "earthing", "verdict"),
    [
        ("closed", 96, True, "closed"),
        ("closed", 95, False, "closed"),
        ("closed", 95, True, "unknown"),
        ("closed", 47, False, "unknown"),
    ],
)
def test_a_small_pole_loses_the_dangerous_answer_first(reader, crops, position, length_px, earthing, verdict):
    picture = cv2.resize(crops[position][0], (length_px, length_px * 2 // 5), interpolation=cv2.INTER_AREA)
    assert reader.read_picture(picture, earthing).position == verdict
