from math import inf

import av
import numpy as np
import pytest

from daemon.cameras import decoding
from daemon.cameras.decoding import LazyDecoder
from daemon.cameras.messages import Tally
from daemon.cameras.packets import MediaClock
from daemon.cameras.sources import recorded
from tests.support.scenes import STREAMS, encode, film


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    folder = tmp_path_factory.mktemp("videos")

    def video(name):
        path = folder / f"{name}.mp4"
        return (
            path if path.exists() else encode(path, film([(8, (0, 1))], size=(320, 180)), 10, *STREAMS[name])
        )

    return video


def straight(path):
    with av.open(str(path)) as container:
        return {
            round(f.time, 1): f.to_ndarray(format=f.format.name)[:180].copy()
            for f in container.decode(video=0)
        }


def lazily(packets, tally=None):
    """Decodes only now and then, as a worker that wakes does."""
    decoder, frames = LazyDecoder(tally or Tally()), {}
    for number, packet in enumerate(packets):
        decoder.push(packet)
        if number % 25 == 24 or number == len(packets) - 1:
            for frame in decoder.frames(max(frames, default=-inf), 0.05, to_end=number == len(packets) - 1):
                frames[round(frame.at, 1)] = frame.grey.copy()
    return frames


def assert_true_to(path, frames):
    truth = straight(path)
    for at, grey in frames.items():
        assert np.array_equal(grey, truth[at]), at


@pytest.mark.parametrize("name", STREAMS)
def test_frames_decoded_late_are_those_of_a_straight_decode(video, name):
    frames = lazily(list(recorded(video(name), 0)))
    assert_true_to(video(name), frames)
    assert len(frames) >= (71 if "open" in name else 80)


@pytest.mark.parametrize("name", ["h264", "h265", "h265 with open GOPs"])
def test_joining_between_keyframes_drops_and_counts(video, name):
    tally = Tally()
    frames = lazily(list(recorded(video(name), 0))[5:], tally)
    assert_true_to(video(name), frames)
    assert min(frames) == 2
    assert tally.dropped >= 12


@pytest.mark.parametrize("name", ["h264", "h265"])
@pytest.mark.parametrize("lost", [20, 27], ids=["a keyframe", "another frame"])
def test_after_a_lost_frame_nothing_is_trusted_until_a_keyframe(video, name, lost):
    packets, tally = list(recorded(video(name), 0)), Tally()
    frames = lazily(packets[:lost] + packets[lost + 1 :], tally)
    assert_true_to(video(name), frames)
    assert [at for at in frames if lost / 10 <= at <= 4] == [4]
    assert tally.dropped >= 37 - lost


def test_a_frame_rate_that_halves_is_no_loss(video):
    packets = list(recorded(video("h264"), 0))
    for number, packet in enumerate(packets[40:]):
        packet.at += number / 10
        packet.data.pts += number * 100_000
    assert len(lazily(packets)) >= 60


def test_an_intra_refresh_stream_can_be_joined(video):
    frames = lazily(list(recorded(video("h264 with intra refresh"), 0))[5:])
    assert_true_to(video("h264 with intra refresh"), frames)
    assert min(frames) <= 4 < 7 < max(frames)


@pytest.mark.parametrize("name", ["h264", "mjpeg"])
def test_a_cut_keyframe_is_refused(video, name):
    packets = list(recorded(video(name), 0))
    cut = av.Packet(bytes(packets[20].data)[: packets[20].data.size // 2])
    cut.pts, packets[20].data = packets[20].pts, cut
    frames = lazily(packets)
    assert_true_to(video(name), frames)
    assert 2 not in frames


@pytest.mark.parametrize("name", ["h264", "h264 with intra refresh"])
def test_the_kept_packets_are_bounded(video, name, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_KEPT_PACKETS", 30)
    decoder, after = LazyDecoder(Tally()), -inf
    for packet in recorded(video(name), 0):
        decoder.push(packet)
        after = max((frame.at for frame in decoder.frames(after, 0.05)), default=after)
        decoder.forget(before=-inf)
        assert len(decoder.kept()) <= 30
    assert after == pytest.approx(7.9)


def test_media_time_that_falls_behind_shows_as_old():
    clock = MediaClock()
    assert [clock.at(second, 100 + second) for second in range(3)] == [100, 101, 102]
    assert clock.at(3, 110) == pytest.approx(103, abs=0.05)
    assert clock.at(11, 111) == pytest.approx(111)


def test_a_slightly_slow_camera_clock_never_counts_as_late():
    clock = MediaClock()
    assert [clock.at(0.999 * second, second) for second in range(0, 100_000, 10)][-1] == pytest.approx(99_990)
