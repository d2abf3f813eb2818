from pathlib import Path

import pytest

from detectors.errors import DetectorError
from detectors.training.calibration import FLOOR, calibrated
from detectors.training.evaluation import Result, measures, report
from detectors.training.labelled import Example, load_examples


def result(label, position, open_score, closed_score, group="g", light="day"):
    return Result(
        Example(Path("p.png"), label, group, light),
        position,
        {"open": open_score, "closed": closed_score, "no_switch": 0},
    )


def test_unknown_is_neither_answered_nor_wrong():
    found = measures(
        [
            result("open", "open", 0.95, 0.01),
            result("open", "unknown", 0.4, 0.3),
            result("closed", "closed", 0.01, 0.95),
            result("closed", "closed", 0.01, 0.95),
            result("closed", "intermediate", 0.1, 0.2),
            result("closed", "open", 0.95, 0.01),
        ]
    )
    assert found == {
        "pictures": 6,
        "balanced_accuracy": 0.875,
        "open_answered": 0.5,
        "closed_answered": 0.75,
        "answers": 4,
        "wrong": 1,
        "false_open": 1,
        "wrong_groups": 1,
        "false_intermediate": 1,
    }


def test_the_report_splits_by_light_and_group_and_keeps_empty_crops_apart():
    results = [
        result("open", "open", 1, 0, "a"),
        result("open", "closed", 0, 1, "b", "night"),
        result("no-switch", "open", 1, 0, "c"),
    ]
    wrong = {(row["set"], row["subset"]): row["wrong"] for row in report(results, by_group=True)}
    assert [wrong["poles", subset] for subset in ("all", "day", "night", "a", "b")] == [1, 0, 1, 0, 1]
    assert wrong["no-switch", "all"] == 1


def test_no_group_is_in_both_halves(tmp_path):
    rows = [(f"{label}/{n}.png", f"g{n % 4}") for label in ("open", "closed") for n in range(8)]
    for name, _ in rows:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "index.csv").write_text("\n".join(map(",".join, [("file", "group"), *rows])))
    halves = {(example.group, example.half) for example in load_examples([tmp_path])}
    assert halves == {("g0", "calibration"), ("g1", "held-out"), ("g2", "calibration"), ("g3", "held-out")}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffFile;Group;Light\r\nopen\\a.png;bay 1;Night\r\n;;\r\n",
        'light, file, group\n\nnight , open/a.png, "bay 1"\n',
        "file\tgroup\tlight\n./open/a.png\tbay 1\tnight\nopen/gone.png\tbay 2\n",
    ],
)
def test_an_index_is_read_as_people_save_it(tmp_path, text):
    (tmp_path / "open").mkdir()
    for name in ("a.png", "._a.png"):
        (tmp_path / "open" / name).touch()
    (tmp_path / "index.csv").write_text(text, "utf-8")
    assert [(one.group, one.light) for one in load_examples([tmp_path])] == [("bay 1", "night")]


@pytest.mark.parametrize(
    ("text", "message"),
    [("file,group\na.png,1", 'lists "a.png", which is not there'), ("Bay 1\nfile,group", 'begins "Bay 1"')],
)
def test_an_index_that_would_lose_its_groups_is_refused(tmp_path, text, message):
    (tmp_path / "open").mkdir()
    (tmp_path / "open" / "a.png").touch()
    (tmp_path / "index.csv").write_text(text)
    with pytest.raises(DetectorError, match=message):
        load_examples([tmp_path])


def test_an_empty_or_unlabelled_folder_is_refused(tmp_path):
    with pytest.raises(DetectorError, match="no pictures"):
        load_examples([tmp_path])
    (tmp_path / "stray.jpg").touch()
    with pytest.raises(DetectorError, match=r"stray\.jpg: no label"):
        load_examples([tmp_path])


def test_calibration_clears_every_wrong_score_and_never_loosens():
    easy = [result("open", "open", 0.99, 0.0), result("closed", "closed", 0.0, 0.99)]
    assert calibrated(easy) == FLOOR
    strict = calibrated([*easy, result("no-switch", "open", 0.97, 0), result("open", "closed", 0, 0.96)])
    assert strict.open > 0.97 and strict.closed > 0.96
