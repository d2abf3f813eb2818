"""What each release stored opens whole. Never change a folder in `stored`: add one for a new format."""

import json
import shutil
from pathlib import Path

import pytest

from daemon.cameras.references import Reference
from daemon.config.loading import load
from daemon.config.plan import plan_cameras
from detectors.runtime.pictures import decode_grey, load_grey
from storage.lessons import LessonBook
from tests.support.history import draft, journal, record

SWITCH = "1号主变"


@pytest.fixture(params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda folder: folder.name)
def folder(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "site")


def test_the_history_opens_whole_and_goes_on(folder):
    events = [json.loads(line) for line in (folder / "events.jsonl").read_text("utf-8").splitlines()]
    with journal(folder / "data") as opened:
        assert opened.opened.states[SWITCH].position == "open"
        assert [(row["alarm"], row["active"]) for row in opened.opened.alarms] == [("out_of_service", True)]
        *stored, new = record(opened, draft(0))
    assert stored == events
    assert (new["epoch"], new["seq"]) == (events[-1]["epoch"], len(events) + 1)


def test_the_reference_and_the_lesson_open(folder):
    reference = Reference(plan_cameras(load(folder / "site.toml").settings)["bay1"], None)
    assert reference.check(load_grey(folder / "pictures" / "frame.jpg")).verdict == "same"
    lesson = LessonBook(folder / "data", SWITCH).read(1)
    assert (lesson.position, {pole.view for pole in lesson.poles.values()}) == ("closed", {reference.view_id})
    assert [decode_grey(data).ndim for data in lesson.files.values()] == [2, 2, 2]
