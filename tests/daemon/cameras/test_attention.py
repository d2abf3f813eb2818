import numpy as np
import pytest

from daemon.cameras.attention import Attention
from daemon.cameras.motion import Motion
from daemon.cameras.tracking import Track, combine
from daemon.config.plan import PoleId, PolePlan
from daemon.config.settings import Timers
from daemon.switches.pole import Pole
from daemon.switches.terms import Position, Sighting
from detectors.runtime.reading import Reading

OPEN, CLOSED = Position.OPEN, Position.CLOSED


def share_awake(attention, start, seconds, sight):
    """Shows five frames a second while it is awake, and otherwise one in two seconds."""
    at, awake_s = start, 0
    while at < start + seconds:
        attention.see(sight(at), stirred=False)
        awake_s += 0.2 * attention.awake
        at += 0.2 if attention.awake else 2
    return awake_s / seconds


@pytest.fixture
def attention():
    attention = Attention(Pole(Timers()))
    assert share_awake(attention, 0, 10, lambda at: Sighting(at, CLOSED)) == pytest.approx(0.1, abs=0.03)
    return attention


def test_foliage_wakes_it_and_then_it_backs_off(attention):
    assert 0 < share_awake(attention, 12, 1800, lambda at: Sighting(at, CLOSED, moving=True)) < 0.03


def test_another_position_wakes_it_even_then(attention):
    share_awake(attention, 12, 300, lambda at: Sighting(at, CLOSED, moving=True))
    assert attention.roused_by(Sighting(313, OPEN), stirred=False)


def test_a_reading_that_never_settles_cannot_keep_it_awake(attention):
    def wavering(at):
        return Sighting(at, OPEN if round(at * 5) % 3 else None)

    assert share_awake(attention, 12, 3600, wavering) < 0.2


def test_a_dark_region_lets_it_rest(attention):
    assert share_awake(attention, 12, 600, lambda at: Sighting(at, None)) == 0


def crop(blade_row, gain=1.0, seed=0):
    picture = np.full((64, 160), 90.0)
    picture[:, :20] = picture[blade_row : blade_row + 5, 20:140] = 170
    return (picture * gain + np.random.default_rng(seed).normal(0, 4, picture.shape)).astype(np.uint8)


def test_motion_is_a_blade_that_moves_and_not_noise_or_light():
    motion = Motion()
    motion.follow(crop(30), anchor=True)
    assert not motion.moved(crop(30, gain=1.3, seed=1))
    assert motion.moved(crop(31, seed=2))


@pytest.mark.parametrize(
    ("verdicts", "position"),
    [
        (["open"], "open"),
        (["unknown"], None),
        (["open", "open"], "open"),
        (["open", "unknown"], None),
        (["open", "closed"], None),
        (["unknown", "open"], None),
        (["open", "intermediate"], "intermediate"),
        (["closed", "unknown"], "closed"),
        (["closed", "open"], None),
    ],
)
def test_with_a_sweep_a_clear_gap_is_not_enough_for_open(verdicts, position):
    scores = dict.fromkeys(["open", "closed", "intermediate"], 0.3)
    assert combine([Reading(verdict, scores, 0, None, None) for verdict in verdicts])[0] == position


@pytest.mark.parametrize(
    ("scores", "last"),
    [
        ([0.82] * 7 + [0.76], "open"),
        ([0.82] * 7 + [0.76, 0.73, 0.7], None),
        ([0.82] * 7 + [0.5, 0.76], None),
        ([0.82] * 3 + [0.76], None),
    ],
    ids=["a dip", "a slow fall", "after a real doubt", "never confirmed"],
)
def test_only_a_confirmed_answer_may_dip_under_its_threshold(scores, last):
    track = Track(PolePlan(PoleId("021", "A"), "bay1", None, (0, 0, 1, 1), None, False, Timers()))
    for number, score in enumerate(scores):
        reading = Reading("open" if score >= 0.8 else "unknown", {"open": score}, 1, None, None)
        track.take(glimpse := track.glimpse(number / 5, [crop(30)], track.sustain([reading])))
    assert glimpse.sighting.position == last
