import os

import pytest
from PIL import Image

from detectors.errors import DetectorError
from detectors.runtime.detection import position_of
from detectors.runtime.finder import Finder
from tests.support.commands import run
from tests.support.yard import rightly_found, yard_frame


def boxed_yard(folder, rename=str):
    picture, poles = yard_frame()
    Image.fromarray(picture).save(folder / "yard.png")
    (folder / "classes.txt").write_text("\n".join(rename(name) for name, _ in poles))
    lines = []
    for number, (_, box) in enumerate(poles):
        low, high = box.reshape(2, 2) / picture.shape[1::-1]
        lines.append(" ".join(map(str, (number, *(low + high) / 2, *(high - low)))))
    (folder / "yard.txt").write_text("\n".join(lines))
    return folder


@pytest.fixture
def data(tmp_path_factory):
    return boxed_yard(tmp_path_factory.mktemp("data"))


def test_fine_tuning_starts_from_what_the_shipped_model_knows(data, tmp_path):
    out = tmp_path / "site.onnx"
    run("train", "emb-yolo", data, "--from=emb-yolo", "--steps=2", "--set=rate=1e-5", "--out", out)
    picture, poles = yard_frame()
    tuned, shipped = Finder(out), Finder()
    assert (tuned.classes, tuned.card.provenance["started_from"]) == (shipped.classes, shipped.name)
    assert rightly_found(tuned.find([picture], 0.4)[0], poles) == len(poles)
    with pytest.raises(DetectorError, match="it exists"):
        run("train", "emb-yolo", data, "--out", out)


def test_a_sites_own_names_start_from_what_the_shipped_model_knows_of_their_positions(tmp_path):
    out, data = tmp_path / "site.onnx", boxed_yard(tmp_path, lambda name: f"bay-{position_of(name)}")
    run("train", "emb-yolo", data, "--from=emb-yolo", "--steps=1", "--set=rate=1e-5", "--out", out)
    picture, poles = yard_frame()
    tuned = Finder(out)
    assert {name.partition("-")[0] for name in tuned.classes} == {"bay"}
    assert rightly_found(tuned.find([picture], 0.4)[0], poles) == len(poles)


def test_a_variant_trains_by_the_papers_recipe_on_scenes_and_pictures_with_classes_of_their_own(tmp_path):
    out, small = tmp_path / "variant.onnx", ("size=[96,96]", "batch=4", "attention=ema", "neck=pan")
    data = boxed_yard(tmp_path, position_of)
    run(
        "train",
        "emb-yolo",
        os.environ["SCENES"],
        data,
        "--steps=2",
        "--out",
        out,
        *(f"--set={one}" for one in small),
    )
    card = Finder(out).card
    assert (card.channels, card.settings["attention"], len(card.classes)) == (3, "ema", 18)
    assert b"site-packages" not in out.read_bytes()


def test_evaluate_gives_figures_and_charts(tmp_path):
    data = boxed_yard(tmp_path, position_of)
    with pytest.raises(DetectorError, match="--positions"):
        run("evaluate", data)
    overall, *each = run(
        "evaluate", data, "--positions", "--min-score=0.5", "--charts", tmp_path / "charts", "--format=json"
    )
    assert (overall["recall"], overall["false_open"], round(overall["parameters"], -5)) == (1, 0, 1_600_000)
    assert [row["class"] for row in each] == ["closed", "intermediate", "open"]
    assert {path.name for path in (tmp_path / "charts").iterdir()} == {
        "precision-recall.png",
        "confusion.png",
    }


@pytest.mark.parametrize("int8", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_an_exported_model_finds_the_same_poles(int8, data, tmp_path):
    out = tmp_path / "copy.onnx"
    [row] = run(
        "export", "emb-yolo", "--out", out, "--min-score=0.4", "--format=json", *("--int8", data) * int8
    )
    picture, poles = yard_frame()
    finder = Finder(out)
    assert finder.card.min_score == 0.4
    assert rightly_found(finder.find([picture])[0], poles) == len(poles)
    assert row["bytes"] < 5e6 if int8 else row["box_error_px"] < 0.01


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--set=atention=se", "--set atention"),
        ("--set=attention=eca", "'ela', 'ca'"),
        ("--set=batch=0", "greater than 0"),
        ("--set=size=[100,100]", "multiples of 32"),
        ("--preset=fast", "choose from paper"),
        ("--from=absent.onnx", "No such file"),
    ],
)
def test_a_bad_option_gets_its_mend(option, message, data, tmp_path):
    with pytest.raises(DetectorError, match=message):
        run("train", "emb-yolo", data, option, "--out", tmp_path / "a.onnx")
    assert list(tmp_path.iterdir()) == []
