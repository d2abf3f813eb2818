"""The API of one real daemon, which has accounts and TLS."""

import csv
import json
import re
import sqlite3
import subprocess
from contextlib import closing
from io import BytesIO
from pathlib import Path

import av
import cv2
import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis import checks

from daemon.access.accounts import Accounts
from daemon.access.role import Role
from detectors.runtime.crops import window
from storage.review import Doubt, DoubtedPole, ReviewQueue
from tests.support.http_camera import HttpCamera
from tests.support.scenes import POLES, look
from tests.support.servers import HOST, free_port
from tests.support.site import Site
from tests.support.waiting import wait_for

DOCS = Path(__file__).parents[3] / "docs"
PUBLISHED = json.loads((DOCS / "openapi.json").read_text())
NAME = "=1-1 <b>1号"
PASSWORD = "a@b:/#? +%41 marked"
DRAWING = {"camera": "bay1", "poles": {name: {"region": region} for name, region in POLES.items()}}


@pytest.fixture(scope="module")
def camera():
    with HttpCamera(login=("bay.1", PASSWORD), fps=5) as camera:
        yield camera


@pytest.fixture(scope="module")
def site(tmp_path_factory, camera):
    with Site(tmp_path_factory.mktemp("api")) as site:
        (site.folder / "secret").write_text(PASSWORD)
        url = f"{camera.snapshot_url}?key=marked"
        site.watch(url, NAME, username="bay.1", password_file="secret", period_s=0.5).use_tls()
        site.tokens = {role: Accounts(site.data).set_token(role, role) for role in Role}
        site.start()
        site.viewer, site.operator, site.engineer = (site.api(site.tokens[role]) for role in Role)
        wait_for(lambda: site.viewer.get("states").json()[0]["quality"] == "good", 60)
        yield site
    assert "Traceback" not in site.log
    assert "marked" not in site.log


def test_the_published_description_is_the_one_served(site):
    """To renew it: python -m daemon.web.api > docs/openapi.json"""
    assert site.api().get("openapi.json").json() == PUBLISHED


def test_each_route_needs_the_role_that_the_manual_gives_it(site):
    rows = re.findall(r"^\| `(\w+) (\S+)` \| (\w+) \|", (DOCS / "api.md").read_text(), re.MULTILINE)
    served = site.api().get("openapi.json").json()["paths"]
    assert {(method.lower(), f"/api/v1{path}") for method, path, _ in rows} == {
        (method, path) for path, methods in served.items() for method in methods
    }
    callers = {None: site.api(), "wrong": site.api("bw_wrong")} | {r: site.api(site.tokens[r]) for r in Role}
    for method, path, needed in rows:
        for role, caller in callers.items():
            # The body is empty, so whoever gets in changes nothing.
            status = caller.request(method, path, json={}, params={"for_s": 0.001}).status_code
            if needed == "anyone" or (isinstance(role, Role) and role.covers(Role(needed))):
                assert status in (200, 204, 404, 422), (method, path, role)
            else:
                assert status == (403 if isinstance(role, Role) else 401), (method, path, role)


def test_an_account_signs_in_until_its_password_changes_and_guessing_is_stopped(site):
    def add(password):
        command = [*site.command, "account", "add", "day shift", "--role", "operator", "-c", site.config]
        return subprocess.run(command, input=password, capture_output=True, text=True)

    assert "10 to 200 characters" in add("short\n").stderr
    assert add("a long password\r\n").returncode == 0
    caller, login = site.api(), {"name": "day shift", "password": "a long password"}
    cookie = caller.post("session", json=login).headers["set-cookie"].lower()
    assert all(flag in cookie for flag in ("httponly", "secure", "samesite=strict"))
    assert caller.get("session").json() == {"name": "day shift", "role": "operator", "site": "yard"}
    kept = dict(caller.cookies)
    caller.delete("session")
    caller.cookies.update(kept)
    assert caller.get("session").status_code == 401

    (caller := site.api()).post("session", json=login)
    Accounts(site.data).set_account("day shift", Role.OPERATOR, "another password")
    assert caller.get("session").status_code == 401
    assert [caller.post("session", json=login).status_code for _ in range(6)] == [401] * 5 + [429]
    assert caller.post("session", json=login | {"password": "another password"}).status_code == 429


def test_the_commands_work_and_only_they_may_name_their_author(site, monkeypatch):
    site.run("service", NAME, "out", "--by", "control room")
    site.operator.post("service", json={"switch": NAME, "in_service": True, "by": "another"})
    changes = site.viewer.get("changes").json()["changes"][:2]
    assert [(one["action"], one["by"], one["signed_in"]) for one in changes] == [
        ("return_to_service", "operator", True),
        ("take_out_of_service", "control room", False),
    ]
    events = site.viewer.get("events", params={"kind": "alarm", "switch": NAME}).json()["events"]
    assert [event["by"] for event in events[:2]] == ["operator", "control room"]
    monkeypatch.setenv("BLADEWATCH_TOKEN", "bw_wrong")
    assert "the daemon has accounts" in site.run("alarms", "list", status=2).stderr


def test_pages_csv_and_the_stream_all_give_the_stored_events(site):
    for in_service in (False, True):
        site.operator.post("service", json={"switch": NAME, "in_service": in_service, "why": "@SUM(A1)"})
    paged, query = [], {"limit": 2}
    while query.get("before", True):
        page = site.viewer.get("events", params=query).json()
        paged, query["before"] = paged + page["events"], page["next"]
    paged.reverse()
    with closing(sqlite3.connect(site.data / "history.db")) as database:
        stored = [
            json.loads(row[0]) for row in database.execute("SELECT payload FROM events ORDER BY number")
        ]
    assert len(paged) > 4
    assert paged == stored[: len(paged)]

    rows = list(csv.DictReader(site.viewer.get("events.csv").content.decode("utf-8-sig").splitlines()))
    assert [row["id"] for row in rows[: len(paged)]] == [event["id"] for event in paged]
    assert rows[0]["switch"] == f"'{NAME}"
    assert "'@SUM(A1)" in {row["why"] for row in rows}

    with site.viewer.stream("GET", "stream", headers={"Last-Event-ID": "1"}) as stream:
        events = (json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:"))
        assert [next(events) for _ in paged[1:]] == paged[1:]
        site.engineer.post("test", json={"switch": NAME, "position": "open", "why": "live"})
        assert any(event.get("why") == "live" for event in events)


def test_a_stream_ends_with_its_token(site):
    token = Accounts(site.data).set_token("passing", Role.VIEWER)
    with site.api(token).stream("GET", "stream") as stream:
        Accounts(site.data).remove("passing")
        assert stream.read().startswith(b"id: ")


def test_a_cameras_password_is_stored_apart_and_never_shown(site, camera):
    url = camera.snapshot_url.replace("//", "//bay.1:a%40b%3A%2F%23%3F%20%2B%2541%20marked@")
    login = {"url": camera.snapshot_url, "username": "bay.1", "password": PASSWORD}
    answers = [
        site.engineer.post("cameras/test", json=login),
        site.engineer.post("cameras/test", json=login | {"password": "wrong marked"}),
        site.engineer.post("cameras/test", json=login | {"url": "ftp://bay.1:marked@"}),
        site.engineer.post("cameras", json={"camera": "bay2", "url": url}),
        site.engineer.post("cameras", json={"camera": "bay2", **login}),
        *(site.engineer.get(route) for route in ("setup", "changes", "overview", "report")),
    ]
    assert [answer.status_code for answer in answers] == [200, 409, 422, 204, 409, 200, 200, 200, 200]
    assert "login was refused" in answers[1].text
    assert not any("marked" in answer.text for answer in answers)
    assert "%2541" not in site.config.read_text()
    assert [file.read_text() for file in site.folder.glob("passwords/*")] == [PASSWORD]

    # Otherwise an engineer could have it sent to a host of their own.
    moved = {"camera": "bay2", "url": f"http://{HOST}:{free_port()}/", "replace": True}
    assert site.engineer.post("cameras", json=moved).status_code == 204
    assert not list(site.folder.glob("passwords/*"))
    assert site.engineer.post("cameras/remove", json={"camera": "bay2"}).status_code == 204
    assert "bay2" not in site.config.read_text()


def test_no_other_file_on_the_box_can_be_read(site):
    secret = site.folder / "secret"
    for body in (
        {"url": str(secret)},
        {"url": secret.as_uri()},
        {"url": site.url, "password_file": "secret"},
    ):
        assert site.engineer.post("cameras/test", json=body).status_code == 422
        assert site.engineer.post("cameras", json=body | {"camera": "x"}).status_code == 422
    (folder := site.data / "evidence/linked").mkdir(parents=True)
    (folder / "secret.jpg").symlink_to(secret)
    (site.data / "private.jpg").write_text("marked")
    for path in ("linked/secret.jpg", "%2e%2e/private.jpg", "linked/..%2f..%2fprivate.jpg", "%00/x.jpg"):
        assert site.viewer.get(f"evidence/{path}").status_code == 404
    assert site.viewer.get(f"{site.url}/%2e%2e/server.py").status_code == 404


def test_an_operation_has_its_pictures_and_a_clip_that_a_browser_can_play(site, camera):
    def listed():
        event = site.viewer.get("events", params={"kind": "position", "switch": NAME}).json()["events"][0]
        files = event["position"] == "open" and site.viewer.get(event["evidence"])
        return files and files.is_success and len(files.json()) == 3 and (event["evidence"], files.json())

    camera.look = "open"
    folder, (after, before, clip) = wait_for(listed, 60)
    assert all(site.viewer.get(f"{folder}/{name}").content[:2] == b"\xff\xd8" for name in (before, after))
    converted = wait_for(lambda: (got := site.viewer.get(f"{folder}/{clip}?h264=1")).is_success and got)
    with av.open(BytesIO(converted.content)) as video:
        assert video.streams.video[0].codec_context.name == "h264"
        assert len(list(video.decode())) > 1
    steps = site.viewer.get("timeline", params={"switch": NAME, "since": "2001-01-01T00:00Z"}).json()
    assert (steps[0]["position"], steps[-1]["position"]) == ("closed", "open")


def test_a_reviewed_crop_is_checked_like_any_lesson_and_verifies_nothing(site):
    files = {
        "0.png": cv2.imencode(".png", window(cv2.cvtColor(look("closed"), cv2.COLOR_BGR2GRAY), POLES["A"]))[
            1
        ].tobytes()
    }
    queue = ReviewQueue(site.data)
    queue.add(Doubt(NAME, "bay1", "", {"A": DoubtedPole([POLES["A"]], ["0.png"], None, {})}), files)
    verdict = {"id": queue.waiting()[0], "teach": True}
    assert "the lesson is refused" in site.engineer.post("review", json=verdict | {"label": "open"}).text
    assert site.engineer.post("review", json=verdict | {"label": "closed"}).status_code == 204
    [lesson] = site.engineer.get("lessons", params={"switch": NAME}).json()
    assert (lesson["position"], lesson["by"], lesson["objection"]) == ("closed", "engineer", None)
    closed = site.viewer.get("report").json()["switches"][0]["ends"]["closed"]
    assert (closed["verified"], closed["taught_at"]) == (False, None)
    site.engineer.post("lessons/undo", json={"switch": NAME, "number": lesson["number"]}).raise_for_status()
    assert site.engineer.get("lessons", params={"switch": NAME}).json() == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"switch": "<b>1号</b>"}, "'/' is not allowed in an MQTT topic level"),
        ({"switch": "=1+1"}, "'+' is not allowed in an MQTT topic level"),
        ({"switch": NAME}, "already; choose another name"),
        ({"camera": "bay"}, 'did you mean "bay1"?'),
        ({"poles": {"A": {"region": [0, 0, 640, 360]}}}, "use fractions of the frame"),
    ],
)
def test_a_switch_that_cannot_be_saved_is_refused_with_its_cause(site, change, cause):
    before = site.config.read_bytes()
    assert cause in site.engineer.post("switches", json=DRAWING | {"switch": "x"} | change).json()["detail"]
    assert site.config.read_bytes() == before


@pytest.mark.parametrize("examples", [4, pytest.param(30, marks=pytest.mark.slow)])
def test_schemathesis_finds_no_server_error(site, examples):
    """Every camera's address is replaced by a closed port of this test's own, so nothing else is dialled."""
    closed, before = f"http://{HOST}:{free_port()}/", site.config.read_bytes()
    headers = {"Authorization": f"Bearer {site.tokens[Role.ENGINEER]}"}
    conforming = [checks.not_a_server_error, checks.response_schema_conformance]
    called = set()

    def call(case, real_names):
        body = case.body if isinstance(case.body, dict) else {}
        if "/cameras" in case.path and isinstance(case.body, bytes | str):  # raw text could hold an address
            case.body = body
        if body.get("camera") == "bay1":  # Hypothesis borrows strings from the source, and others need it
            body["camera"] = "bay9"
        if "url" in body:
            body["url"] = closed
        if case.path.endswith("/stream"):
            case.query = (case.query or {}) | {"for_s": 0.001}
        if real_names and case.method == "GET":  # which gets past "no such switch"
            case.query = {
                key: {"switch": NAME, "camera": "bay1"}.get(key, v) for key, v in case.query.items()
            }
        response = case.call(site.url, headers=headers, verify=str(site.folder / "console.pem"))
        case.validate_response(response, checks=conforming)
        called.add(case.operation.label)
        if case.path.endswith("/cameras") and response.status_code == 204:
            site.engineer.post("cameras/remove", json={"camera": body["camera"]}).raise_for_status()

    operations = [result.ok() for result in schemathesis.openapi.from_dict(PUBLISHED).get_all_operations()]
    for operation in operations:
        cases = strategies.one_of(map(operation.as_strategy, schemathesis.GenerationMode))
        test = given(cases, strategies.booleans())(call)
        settings(max_examples=examples, phases=[Phase.generate], suppress_health_check=HealthCheck)(test)()
    assert len(called) == len(operations)
    assert site.config.read_bytes().split() == before.split()
