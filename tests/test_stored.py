"""What each release stored opens whole. Never change a folder in `stored`: add one for a new format."""

import json
import shutil
from pathlib import Path

import pytest

from daemon.access.accounts import Accounts
from daemon.cameras.references import Reference
from daemon.config.loading import load
from daemon.config.plan import plan_cameras
from daemon.config.thermal_plan import plan_thermal
from daemon.provisional import Provisional
from daemon.thermal.roster import Roster
from detectors.runtime.pictures import decode_grey, load_grey
from storage.changes import changes_before
from storage.lessons import LessonBook
from storage.review import ReviewQueue
from tests.support.history import draft, journal, record

SWITCH = "1号主变"
RELEASES = sorted(Path(__file__).with_name("stored").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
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


@pytest.mark.parametrize("folder", RELEASES[1:], indirect=True, ids=lambda folder: folder.name)
def test_what_the_console_and_the_finders_stored_opens(folder):
    settings, queue = load(folder / "site.toml").settings, ReviewQueue(folder / "data")
    assert Accounts(settings.data_dir).by_password("operator", "a made-up password").role == "operator"
    assert [change["action"] for change in changes_before(settings.data_dir, None)[0]] == ["accept_view"]
    assert [queue.read(name)[0].switch for name in queue.waiting()] == [SWITCH]
    assert Provisional(settings).switches == {"bare": {"bare-1": {"A": (0.1, 0.2, 0.4, 0.3)}}}
    assert Roster(plan_thermal(settings)["ir1"]).parts == {"ir1-insulator": {"1": (0.1, 0.2, 0.3, 0.6)}}
