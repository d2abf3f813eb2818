import cv2
import pytest

from detectors.errors import DetectorError
from detectors.runtime.reader import Reader
from tests.support.commands import run, run_apart, started


@pytest.fixture(scope="module")
def crops(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crops")
    run("synth", "crops", folder, "--count", 60, "--seed", 7)
    return folder


def test_the_shipped_reader_is_measured_on_rendered_crops(crops, tmp_path):
    rows = run("evaluate", crops, "--errors", tmp_path / "errors.png", "--format", "json")
    overall = [row for row in rows if row["subset"] == "all"]
    assert sum(row["pictures"] for row in overall) == 60
    assert overall[0]["balanced_accuracy"] > 0.85
    assert cv2.imread(tmp_path / "errors.png").any()


def test_read_prints_a_line_for_each_picture(crops):
    pictures = sorted((crops / "closed").iterdir())
    rows = run("read", *pictures, "--format", "json")
    assert [row["file"] for row in rows] == list(map(str, pictures))
    assert set(rows[0]["scores"]) == {"open", "closed", "intermediate", "no_switch"}
    assert "closed" in {row["position"] for row in rows}


def test_one_bad_picture_does_not_cost_the_others_their_reading(crops, tmp_path):
    (bad := tmp_path / "cut.jpg").write_bytes(b"\xff\xd8")
    done = started("read", bad, next((crops / "closed").iterdir()), "--format", "json")
    assert (done.returncode, len(done.stdout.splitlines())) == (2, 1)
    assert done.stderr.startswith(f"{bad}: not a whole picture")


def test_layers_train_into_a_model_that_loads_and_takes_thresholds(crops, tmp_path):
    model = tmp_path / "reader.onnx"
    run("synth", "layers", tmp_path, "--count", 20)
    run_apart("train", "reader", tmp_path, "--out", model, "--steps", 2, "--no-pretrained")
    [thresholds] = run("train", "thresholds", model, crops, "--format", "json")
    reader = Reader(model)
    assert (reader.provenance["steps"], reader.provenance["layers"]) == (2, 20)
    assert reader.thresholds.open == thresholds["open"]
    assert b"site-packages" not in model.read_bytes()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("synth videos {} --size 641x360", "two even numbers"),
        ("synth videos {} --type blade", "choose from centre-break"),
        ("synth crops {}/junk.npy/below", "can be written"),
        ("train reader {0} --out {0}/absent/reader.onnx", "folder that exists"),
    ],
)
def test_bad_input_gets_its_mend(words, message, tmp_path):
    (tmp_path / "junk.npy").write_text("junk")
    with pytest.raises(DetectorError, match=message):
        run(*words.format(tmp_path).split())


@pytest.mark.parametrize(("words", "extra"), [(("synth", "crops"), "synth"), (("train", "reader"), "train")])
def test_a_missing_extra_is_named(words, extra, tmp_path):
    done = started(*words, tmp_path, without=["mujoco", "torch"])
    assert done.returncode == 2
    assert f"install bladewatch[{extra}]" in done.stderr
