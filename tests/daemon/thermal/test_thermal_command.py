import csv
import json

import cv2
import numpy as np
import pytest

from daemon.errors import InputError
from tests.support import commands, thermal
from tests.support.thermal import counts, encoded, false_colour, flir_jpeg, spotted

CELSIUS = spotted((40, 30, 50))


def run(*words):
    return commands.run(*words, "--format", "json")


def written(path, data):
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_bytes(data)
    return path


def test_a_round_gives_annotated_pictures_and_a_csv_whatever_else_its_folder_holds(tmp_path):
    files = {
        "bay 1/a.JPG": flir_jpeg(CELSIUS),
        "=1号主变.jpg": encoded(false_colour(CELSIUS), "JPEG"),
        "dji.jpg": thermal.dji_jpeg(CELSIUS),
        "empty.jpg": b"",
        "fluke.is2": b"PK",
        "notes.txt": b"",
    }
    for name, data in files.items():
        written(tmp_path / "round" / name, data)
    result = commands.started("thermal", "round", "--format", "json", without=["torch"], cwd=tmp_path)

    assert result.returncode == 2
    assert "empty.jpg: not a whole picture" in result.stderr and "Fluke IS2" in result.stderr
    plain, flir, dji = map(json.loads, result.stdout.splitlines())
    assert (flir["max_c"], flir["min_c"], flir["ambient_c"]) == pytest.approx((70, 20, 12), abs=0.05)
    assert (flir["grade"], flir["hot_spots"][0]["over_ambient_k"]) == ("major", 58)
    for row in (plain, dji):
        assert (row["max_c"], row["min_c"], row["grade"], row["hot_spots"][0]["max_c"]) == (None,) * 4
    report = tmp_path / "round-report"
    assert cv2.imread(report / "bay 1/a.JPG.annotated.jpg").shape[1] == 960
    with (report / "findings.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["file"], row["item"], row["grade"]) for row in csv.DictReader(file)]
    assert {("'=1号主变.jpg", "hot_spot", ""), ("bay 1/a.JPG", "hot_spot", "major")} < set(rows)
    assert [name for name, item, _ in rows if item == "unread"] == ["empty.jpg", "fluke.is2"]


def test_detected_equipment_is_graded_against_the_other_phases(tmp_path):
    celsius, boxes = thermal.equipment_celsius(np.random.default_rng(0), "circuit_breaker")
    x0, y0, x1, y1 = boxes[0]
    celsius += spotted(((x0 + x1) / 2, y0 + (y1 - y0) / 4, 20), size=thermal.SIZE) - thermal.AIR_C
    path = written(tmp_path / "bay.tiff", encoded(counts(celsius), "TIFF"))
    [row] = run("thermal", path, "--kelvin-per-count", 0.01)
    pieces = sorted(row["equipment"], key=lambda piece: -piece["max_c"])
    assert [piece["grade"] for piece in pieces] == ["major", "normal", "normal"]
    assert (pieces[0]["over_phases_k"], pieces[0]["over_ambient_k"]) == pytest.approx((20, None), abs=3)


@pytest.mark.parametrize("palette", ["iron", "rain", "white-hot", "black-hot"])
def test_the_shipped_model_finds_equipment_in_any_palette(tmp_path, palette):
    celsius, boxes = thermal.equipment_celsius(np.random.default_rng(0), "circuit_breaker")
    path = written(tmp_path / "bay.jpg", encoded(false_colour(celsius, palette), "JPEG"))
    [row] = run("detect", "--model", "infrared", path)
    assert [one["label"] for one in row["detections"]] == ["circuit_breaker"] * 3
    found = sorted(one["box"] for one in row["detections"])
    assert np.array(found) == pytest.approx(np.array(sorted(boxes)), abs=20)


def test_a_cameras_own_parts_and_grades_can_be_tried_on_a_picture(site):
    parts = {"contacts": {"phases": thermal.contact_regions()}}
    ir = {"kelvin_per_count": 0.01, "parts": parts, "grades": {"over_phases_k": [1, 2, 5]}}
    site.write(cameras={"ir": {"url": "in"}}, thermal={"ir": ir})
    celsius = thermal.switch_celsius(np.random.default_rng(0), C=6)
    path = written(site.folder / "frame.png", encoded(counts(celsius), "PNG"))
    [row] = run("thermal", path, "--config", site.config, "--camera", "ir")
    grades = {one["label"]: one["grade"] for one in row["equipment"]}
    assert grades == {"contacts A": "normal", "contacts B": "normal", "contacts C": "major"}
    with pytest.raises(InputError, match='did you mean "ir"'):
        run("thermal", path, "--config", site.config, "--camera", "ir1")


def test_black_hot_and_the_factorys_ambient(tmp_path):
    dark = written(tmp_path / "dark.png", encoded(false_colour(CELSIUS, "black-hot"), "PNG"))
    unset = written(tmp_path / "unset.jpg", flir_jpeg(CELSIUS, air_c=20))
    first, second = run("thermal", dark, unset, "--black-hot")
    assert first["hot_spots"][0]["box"] == pytest.approx([37, 27, 44, 34], abs=2)
    assert "--ambient-c" in second["note"]
    [told] = run("thermal", unset, "--ambient-c", 35)
    assert (told["note"], told["grade"]) == (None, "monitor")
