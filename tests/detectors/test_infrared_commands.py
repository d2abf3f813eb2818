import pytest

from detectors.runtime.finder import Finder
from detectors.synthetic.thermal.equipment import LABELS
from tests.support.commands import run_apart


@pytest.fixture(scope="module")
def thermograms(tmp_path_factory):
    folder = tmp_path_factory.mktemp("thermograms")
    run_apart("synth", "thermograms", folder, "--count", 30, "--seed", 5)
    return folder


def test_the_shipped_model_is_measured_on_fresh_thermograms(thermograms):
    assert sorted(Finder("infrared").classes) == sorted(LABELS)
    assert run_apart("evaluate", thermograms, "--model", "infrared", "--format", "json")[0]["map50"] > 0.6


def test_a_variant_trains_from_voc_files_by_the_papers_recipe(thermograms, tmp_path):
    for name in ("000000", "000001"):
        (tmp_path / f"{name}.jpg").write_bytes((thermograms / f"{name}.jpg").read_bytes())
        box = "<bndbox><xmin>40</xmin><ymin>30</ymin><xmax>90</xmax><ymax>220</ymax></bndbox>"
        (tmp_path / f"{name}.xml").write_text(
            f"<annotation><object><name>bushing</name>{box}</object></annotation>"
        )
    changes = [f"--set={change}" for change in ("backbone=1_1", "bypass=simple", "slim=true", "batch=2")]
    run_apart("train", "infrared", tmp_path, "--steps", 2, "--out", tmp_path / "own.onnx", *changes)
    card = Finder(tmp_path / "own.onnx").card
    assert (card.classes, card.size, card.settings["bypass"]) == (("bushing",), (300, 300), "simple")


def test_a_new_class_costs_the_shipped_model_nothing_of_the_others(thermograms, tmp_path):
    (tmp_path / "a.jpg").write_bytes((thermograms / "000000.jpg").read_bytes())
    (tmp_path / "classes.txt").write_text("bushing\ncircuit_breaker")
    (tmp_path / "a.txt").write_text("0 0.3 0.5 0.2 0.6\n1 0.7 0.5 0.2 0.6")
    tuning = ("--from=infrared", "--steps=1", "--set=rate=1e-6", "--set=batch=2")
    run_apart("train", "infrared", tmp_path, *tuning, "--out", tmp_path / "own.onnx")
    rows = run_apart("evaluate", thermograms, "--model", tmp_path / "own.onnx", "--format", "json")
    assert {row["class"]: row.get("map50") for row in rows}["circuit_breaker"] > 0.5
