import json
from itertools import islice, pairwise

import av
import cv2
import numpy as np
import pytest

from daemon.cameras.corroboration import corroborated
from detectors.errors import DetectorError
from detectors.runtime.crops import cut
from detectors.runtime.reader import Reader
from detectors.synthetic.compose import CROP_SIZE
from detectors.synthetic.labels import NO_POLE, label_for
from detectors.synthetic.layer_files import LayerFiles
from detectors.synthetic.layers import random_layers
from detectors.synthetic.poles import TYPES
from detectors.synthetic.scenarios import AT_REST_S, LEAD_IN_S, SCENARIOS, random_scenario
from detectors.synthetic.solids import CENTRE, Role, playing
from detectors.synthetic.stills import fresh_composer, write_frames
from detectors.synthetic.videos import write_video
from detectors.synthetic.yard import Yard

FRAME = (640, 360)


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.mark.parametrize("switch_type", TYPES)
def test_a_blade_spans_the_path_when_closed_and_moves_steadily_away(switch_type):
    for seed in range(5):
        pole = TYPES[switch_type](rng(seed))
        tips = [playing(pole.at(travel), Role.TIP)[:, CENTRE] for travel in np.linspace(0, 1, 6)]
        distances = [np.linalg.norm(now - tips[0], axis=1).min() for now in tips]
        assert all(later > earlier for earlier, later in pairwise(distances))
        assert distances[-1] > 0.4
        assert np.abs(tips[0][:, 1]).max() < 0.15


@pytest.mark.parametrize(
    ("travel", "kept", "likeliest"),
    [
        (0, 1, "closed"),
        (0.25, 1, "intermediate"),
        (0.6, 1, "intermediate"),
        (1, 1, "open"),
        (0.5, 0.1, "open"),
    ],
)
def test_labels(travel, kept, likeliest):
    label = label_for(travel, kept)
    assert (label.likeliest, getattr(label, likeliest), sum(label[:4])) == (likeliest, 1, 1)


def test_a_seed_gives_the_same_layers_with_every_class():
    first, again = (list(islice(random_layers(rng(3)), 40)) for _ in range(2))
    assert all(np.array_equal(a.pixels, b.pixels) for a, b in zip(first, again, strict=True))
    assert {layer.label.likeliest for layer in first} == {"open", "closed", "intermediate", "no_switch"}
    assert all((layer.pixels[..., 3] >= Role.BLADE).any() for layer in first if layer.label.closed == 1)


def test_a_folder_without_proper_layers_is_refused(tmp_path):
    with pytest.raises(DetectorError, match="synth layers"):
        LayerFiles(tmp_path)
    np.save(tmp_path / "other.npy", np.zeros(3))
    with pytest.raises(DetectorError, match="not a file of layers"):
        LayerFiles(tmp_path)


def test_a_covered_or_tiny_pole_loses_its_label():
    closed = next(layer for layer in random_layers(rng()) if layer.label.closed == 1)
    composer = fresh_composer(rng(), CROP_SIZE, 4)
    assert composer.crop(closed, 0.1, 160).label == closed.label
    assert composer.crop(closed, 0.9, 160).label == composer.crop(closed, 0, 16).label == NO_POLE


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_scenarios_events_are_what_its_blades_do(name):
    for seed in range(10):
        scenario = random_scenario(rng(seed), name)
        [script] = scenario.scripts
        assert script.travels(LEAD_IN_S) == (script.initial,) * 3
        assert scenario.length_s >= script.moves[-1].at_rest_s + AT_REST_S
        for move in script.moves:
            travels = set(script.travels(move.at_rest_s))
            if move.position == "intermediate":
                assert 0.25 <= travels.pop() <= 0.6
            else:
                assert travels == {"open": {1}, "closed": {0}, "bad": {0, 1}}[move.position]


def test_a_video_shows_what_its_truth_says(tmp_path):
    yard = Yard.random(rng(2), "centre-break", FRAME)
    write_video(rng(), tmp_path / "v.mp4", yard, random_scenario(rng(), "covered"), fps=2)
    [truth] = json.loads((tmp_path / "v.json").read_text())["switches"].values()
    with av.open(tmp_path / "v.mp4") as file:
        frames = list(file.decode(video=0))
    assert [frame.time for frame in frames if frame.key_frame][:3] == [0, 2, 4]
    greys = [frame.to_ndarray(format="gray") for frame in frames]
    assert not np.array_equal(greys[0], greys[1])
    reader = Reader()
    for index, position in ((0, truth["initial"]), (10, "unknown"), (-1, truth["events"][0]["position"])):
        crops = np.stack([cut(greys[index], region, reader.size) for region in truth["poles"].values()])
        read = {reading.position for reading in corroborated(reader.read(crops))}
        assert {position} <= read <= {position, "unknown"}


def test_frames_have_a_box_for_each_pole(tmp_path):
    write_frames(rng(), tmp_path, range(2), FRAME)
    coco = json.loads((tmp_path / "annotations.json").read_text())
    assert [cv2.imread(tmp_path / image["file_name"]).shape for image in coco["images"]] == [
        (360, 640, 3)
    ] * 2
    assert [box["image_id"] for box in coco["annotations"]] == [1, 1, 1, 2, 2, 2]
    assert {"knife-open", "centre-break-intermediate"} < {category["name"] for category in coco["categories"]}
    for x, y, width, height in (box["bbox"] for box in coco["annotations"]):
        assert 0 <= x < x + width <= FRAME[0] and 0 <= y < y + height <= FRAME[1]


def test_a_frame_too_small_for_its_poles_is_refused(monkeypatch):
    monkeypatch.setattr("detectors.synthetic.yard.MAKES_TRIED", 1)
    with pytest.raises(DetectorError, match="larger size"):
        Yard.random(rng(), "knife", (100, 100))
