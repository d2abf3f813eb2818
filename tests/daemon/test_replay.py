import cv2
import pytest

from daemon.cameras import decoding
from daemon.config.loading import load
from daemon.demo.site import CLIP, describe, truth
from daemon.replay import replay
from tests.support import scenes
from tests.support.scenes import STREAMS, encode, film

GLARE = [(2, "glare")]


def play(site, script, *encoding, **options):
    site.watch(encode(site.folder / "bay1.mp4", film(script), 10, *encoding, **options))
    return list(replay(load(site.config)))


def positions(events):
    return [event["position"] for event in events if event["kind"] == "position"]


def qualities(events):
    return [(event["quality"], event["reason"]) for event in events if event["kind"] == "quality"]


def test_the_demo_clip_gives_its_true_events_and_leaves_nothing_behind(site):
    events = [e for e in site.write(**describe(CLIP)).rows("replay") if e["kind"] == "position"]
    for name, switch in truth(CLIP).items():
        first, *changes = [event for event in events if event["switch"] == name]
        assert (first["position"], first["previous"]) == (switch["initial"], None)
        assert positions(changes) == [true["position"] for true in switch["events"]]
        for event, true in zip(changes, switch["events"], strict=True):
            assert event["offset_s"] == pytest.approx(true["at_rest_s"], abs=0.5)
            assert 1 <= event["confirmed_offset_s"] - event["offset_s"] + 0.01 < 1.3
    assert not site.data.exists()


@pytest.mark.parametrize("stream", STREAMS)
def test_lazy_and_full_decoding_give_the_same_events_at_the_true_times(site, stream):
    script = [(4.5, "closed"), (4.2, "open"), (2.3, (1, 0)), (3, "closed")]
    lazy = play(site, script, *STREAMS[stream])
    full = list(replay(load(site.write(max_blind_s=0).config)))
    for events in (lazy, full):
        assert positions(events) == ["closed", "open", "closed"]
        times = [event["offset_s"] for event in events if event["kind"] == "position"]
        assert times[1] == pytest.approx(4.5, abs=0.2)
        assert times[2] == pytest.approx(11, abs=0.45)


@pytest.mark.parametrize(("stream", "most"), [("h264", 45), ("mjpeg", 45)])
def test_at_rest_few_frames_are_decoded(site, monkeypatch, stream, most):
    decoded = []
    monkeypatch.setattr(decoding, "Frame", lambda *a, make=decoding.Frame: decoded.append(a) or make(*a))
    monkeypatch.setattr(
        decoding, "decode_keyframe", lambda p, do=decoding.decode_keyframe: decoded.append(p) or do(p)
    )
    assert positions(play(site, [(30, "closed")], *STREAMS[stream])) == ["closed"]
    assert 10 < len(decoded) < most


@pytest.mark.parametrize("before_s", [3.7, 4.5], ids=["on a keyframe", "between keyframes"])
@pytest.mark.parametrize("flicker", ["open", "glare", "turned"])
def test_a_flicker_of_half_a_second_gives_no_event(site, before_s, flicker):
    events = play(site, [(before_s, "closed"), (0.5, flicker), (5, "closed")])
    assert (positions(events), qualities(events)) == (["closed"], [("good", None)])


def test_a_change_after_the_last_keyframe_is_not_lost(site):
    assert positions(play(site, [(4.3, "closed"), (1.6, "open")])) == ["closed", "open"]


def test_a_pole_of_too_few_pixels_is_never_open(site):
    video = encode(site.folder / "bay1.mp4", film([(3, "closed"), (3, "open")], size=(320, 180)))
    pole = {"A": scenes.POLES["A"]}
    assert positions(replay(load(site.watch(video, poles=pole).config))) == ["closed"]


def test_a_stuck_blade_is_intermediate(site):
    events = play(site, [(3, "closed"), (1.5, (0, 0.45)), (7, 0.45)])
    assert positions(events) == ["closed", "intermediate"]


def test_a_covered_lens_lowers_the_quality_on_time_and_raises_one_alarm(site):
    events = play(site, [(4.1, "closed"), (33, "covered"), (4, "closed")])
    assert positions(events) == ["closed"]
    lowered = [event for event in events if event.get("reason") == "view_obscured"]
    assert [event["quality"] for event in lowered] == ["questionable", "invalid"]
    assert [event["offset_s"] for event in lowered] == pytest.approx([9, 34], abs=0.3)
    assert [(e["alarm"], e["action"]) for e in events if e["kind"] == "alarm"] == [
        ("view_obscured", "raised"),
        ("view_obscured", "cleared"),
    ]


def test_a_turned_camera_is_invalid_and_a_nudged_one_is_followed(site):
    events = play(site, [(4, "closed"), (6, "nudged"), (4, "turned"), (4, "closed")])
    assert qualities(events) == [("good", None), ("invalid", "view_moved"), ("good", None)]
    assert positions(events) == ["closed"]


def test_glare_and_night_mode_invent_nothing_and_hide_nothing(site):
    script = [(5, "closed"), *GLARE, (6, "night closed"), *GLARE, (6, "open")]
    events = play(site, [*script, *GLARE, (6, "night closed")])
    assert positions(events) == ["closed", "open", "closed"]
    assert [event["while_unobserved"] for event in events if event["kind"] == "position"] == [
        False,
        True,
        True,
    ]


def test_keyframes_a_minute_apart_hide_nothing(site):
    events = play(site, [(10.5, "closed"), (3, "open")], keyint=600)
    assert positions(events) == ["closed", "open"]
    assert {reason for _, reason in qualities(events)} <= {None, "in_travel"}
    assert events[-1]["confirmed_offset_s"] < 12.5  # and not only when the recording ends


def test_a_folder_plays_in_the_order_of_its_names_whatever_their_size_or_damage(site):
    site.watch("pictures", period_s=2)
    (folder := site.folder / "pictures").mkdir()
    shots = [("closed", (1280, 720))] * 5 + [("open", (640, 360))] * 6
    for number, (look, size) in enumerate(shots):
        cv2.imwrite(
            str(folder / f"50%4d-{number}.{'png' if number % 2 else 'JPG'}"),
            scenes.noisy(scenes.look(look, size), number),
        )
    (folder / "50%4d-11.jpg").write_bytes(b"")
    events = list(replay(load(site.config)))
    assert [(e["position"], e["offset_s"]) for e in events if e["kind"] == "position"] == [
        ("closed", 0),
        ("open", 10),
    ]


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("rtsp://127.0.0.1:9/a", "needs a recording"),
        ("gone.mp4", "no such file"),
        ("site.toml", "give a video file"),
    ],
)
def test_a_replay_of_something_else_is_refused(site, url, message):
    assert message in site.watch(url).run("replay", status=2).stderr
