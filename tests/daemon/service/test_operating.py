"""What people do to a running daemon."""

import signal
from datetime import UTC, datetime, timedelta

import cv2
import pytest

from detectors.runtime.reader import SHIPPED
from tests.support.http_camera import HttpCamera
from tests.support.scenes import POLES, encode, film, look, noisy
from tests.support.servers import HOST, free_port
from tests.support.waiting import wait_for

SIGNED = ("--by", "control room", "--why", "mast works")


def test_acknowledging_shelving_and_service_survive_a_kill(site, camera, subscriber):
    site.watch(f"rtsp://{HOST}:{free_port()}/dead", "022", "bay2")
    site.settings["switches"]["022"] |= {"questionable_after_s": 1, "invalid_after_s": 2}
    site.write().start()
    subscriber.wait_event(alarm="camera_lost", subject="bay2")
    subscriber.wait_state(quality="good")
    until = (datetime.now(UTC) + timedelta(hours=1)).isoformat()
    site.run("alarms", "acknowledge", "camera_lost", "bay2", "--by", "control room")
    site.run("alarms", "shelve", "camera_lost", "bay2", "--until", until, *SIGNED)
    site.run("service", "021", "out", *SIGNED)
    subscriber.wait_state(quality="invalid", reason="out_of_service")
    before = site.rows("alarms", "list")
    assert [(row["alarm"], row["acknowledged"], bool(row["shelved_until"])) for row in before] == [
        ("camera_lost", True, True),
        ("out_of_service", True, False),
    ]

    site.stop(signal.SIGKILL)
    assert "no daemon answers" in site.run("alarms", "list", status=2).stderr
    camera.look = "open"
    site.start()
    assert subscriber.wait_event(kind="position", position="open")["reason"] == "out_of_service"
    assert site.rows("alarms", "list") == before
    site.run("service", "021", "in")
    site.run("alarms", "unshelve", "camera_lost", "bay2")
    subscriber.wait_state(position="open", quality="good")
    assert subscriber.wait_event(action="shelved")["why"] == "mast works"
    subscriber.wait_event(action="unshelved")
    actions = [event["action"] for event in subscriber.events(alarm="camera_lost")]
    assert actions == ["raised", "acknowledged", "shelved", "unshelved"]
    assert 'no switch "21"; did you mean "021"?' in site.run("service", "21", "out", status=2).stderr


def test_the_api_refuses_web_pages_and_bad_requests(site, camera):
    site.start()
    route, body = "/api/v1/service", {"switch": "021", "in_service": False, "by": "someone"}
    assert site.request(route, body, Origin="http://example.test")[0] == 403
    assert site.request("/api/v1/alarms", Host=f"example.test:{site.port}")[0] == 403
    assert site.request(route, body | {"why": "x" * 70_000})[0] == 413
    for bad in (body | {"by": " "}, body | {"by": "a\0"}, body | {"by": "\ud800"}, {"switch": 21}, b"{"):
        assert site.request(route, bad)[0] == 422
    assert site.request("/api/v1/alarms") == (200, "[]")
    assert site.request(route, body) == (204, "")


def test_a_reload_restarts_only_what_changed_and_a_bad_file_changes_nothing(site, camera, subscriber):
    with HttpCamera("open") as second:
        site.watch(camera.url, "gone", "bay3").start()
        subscriber.wait_state(quality="good")
        subscriber.wait_state("gone", quality="good")
        workers = set(site.children("worker"))

        site.config.write_text("site = ")
        site.process.send_signal(signal.SIGHUP)
        assert "not valid TOML" in subscriber.wait_event(alarm="config_rejected", action="raised")["detail"]
        assert set(site.children("worker")) == workers

        del site.settings["switches"]["gone"], site.settings["cameras"]["bay3"]
        site.watch(second.url, "022", "bay2").process.send_signal(signal.SIGHUP)
        subscriber.wait_event(alarm="config_rejected", action="cleared")
        subscriber.wait_state("022", position="open", quality="good")
        subscriber.wait_state("gone", quality="invalid", reason="stopped")
        assert len(set(site.children("worker")) & workers) == 1
        assert not [series for series in site.metrics() if "gone" in series or "bay3" in series]
        assert len(subscriber.events(switch="021")) == 2

        site.write(site="renamed").process.send_signal(signal.SIGHUP)
        wait_for(lambda: "site: a reload cannot change this" in site.log)


def test_a_reference_survives_a_restart_until_a_new_view_is_accepted(site, camera, subscriber):
    camera.look = "covered"
    site.start()
    subscriber.wait_state(reason="unreadable")
    assert "dark, dazzled or covered" in site.run("view", "bay1", status=2).stderr
    assert not list(site.data.glob("views/*"))
    camera.look = "closed"
    subscriber.wait_state(quality="good")
    site.stop()
    camera.look = "another yard"
    site.start()
    subscriber.wait_event(alarm="view_moved", action="raised")
    subscriber.wait_state(quality="invalid", reason="view_moved")
    assert "does not show this switch's view" in site.run("teach", "021", "closed", status=2).stderr
    site.run("view", "bay1")
    subscriber.wait_state(quality="good")
    subscriber.wait_event(alarm="view_moved", action="cleared")


def test_a_pan_tilt_switch_is_judged_only_while_its_view_shows(site, camera, subscriber):
    site.settings["switches"]["021"]["view"] = "east"
    site.write().start()
    subscriber.wait_state(position=None, reason="view_away")
    assert '--preset: did you mean "east"?' in site.run("view", "bay1", "--preset", "est", status=2).stderr
    site.run("view", "bay1", "--preset", "east")
    subscriber.wait_state(position="closed", quality="good")
    camera.look = "another yard"
    subscriber.wait_state(position="closed", quality="questionable", reason="view_away")
    camera.look = "open"
    assert subscriber.wait_event(kind="position", position="open")["while_unobserved"]
    assert subscriber.events(kind="alarm") == []


def test_teaching_verifies_one_position_until_it_is_undone_or_the_regions_change(site, camera, subscriber):
    site.start()
    assert subscriber.wait_state(quality="good")["verified"] is False
    assert "refused" in site.run("teach", "021", "open", "--insist", status=2).stderr
    assert [(row["number"], row["in_use"]) for row in site.rows("teach", "021", "closed")] == [(1, True)]
    subscriber.wait_state(position="closed", verified=True)
    camera.look = "open"
    assert subscriber.wait_event(kind="position", position="open")["verified"] is False
    camera.look = "closed"
    assert subscriber.wait_event(kind="position", previous="open")["verified"] is True
    assert site.rows("teach", "021", "--undo", 1) == []
    subscriber.wait_state(verified=False)

    site.run("teach", "021", "closed")
    subscriber.wait_state(verified=True)
    site.watch(camera.url, poles={name: [x0 - 0.005, *rest] for name, (x0, *rest) in POLES.items()})
    site.process.send_signal(signal.SIGHUP)
    subscriber.wait_state(quality="good", verified=False)


@pytest.mark.parametrize("change", ["view", "model"])
def test_a_new_view_or_model_clears_verified(site, change):
    (site.folder / "pictures").mkdir()
    for number in range(4):
        cv2.imwrite(str(site.folder / f"pictures/{number}.png"), noisy(look("closed"), number))
    site.watch("pictures").run("teach", "021", "closed", "--picture", site.folder / "pictures/0.png")
    assert site.rows("replay")[0]["verified"] is True
    if change == "view":
        site.run("view", "bay1")
    else:  # the same network with a `doc_string`, and so with another hash
        (site.folder / "own.onnx").write_bytes(SHIPPED.read_bytes() + b"\x32\x01x")
        site.write(detector={"reader": "own.onnx"})
    assert site.rows("replay")[0]["verified"] is False
    assert [row["in_use"] for row in site.rows("teach", "021")] == [True]


def test_an_engineer_can_insist_on_closed(site):
    site.watch(encode(site.folder / "bay1.mp4", film([(3, "open")])))
    assert "the switch looks open" in site.run("teach", "021", "closed", status=2).stderr
    site.run("teach", "021", "closed", "--insist")
    assert site.rows("replay")[0]["position"] == "closed"


def test_a_backup_of_a_running_daemon_restores_under_a_new_epoch(site, camera, subscriber, tmp_path):
    site.start()
    first = subscriber.wait_event(kind="position")
    site.run("backup", tmp_path / "backup")
    camera.look = "open"
    subscriber.wait_state(position="open")
    site.stop()
    site.run("restore", tmp_path / "backup")
    site.start()
    again = wait_for(lambda: subscriber.events(kind="position")[2:])[0]
    assert again["epoch"] != first["epoch"]
    assert site.rows("history", "--kind", "position") == [first, again]
