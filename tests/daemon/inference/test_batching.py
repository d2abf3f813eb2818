from math import inf

from daemon.inference.batching import HEAD_START_S, Batcher
from daemon.inference.messages import READER, Request


def batcher(**requests):
    batcher = Batcher(max_batch=12, deadline_s=0.01)
    for worker, (sent_at, urgent) in requests.items():
        batcher.add(worker, Request(1, READER, [None] * 6, [False] * 6, urgent, sent_at))
    return batcher


def test_a_batch_closes_on_its_deadline_or_its_size():
    assert batcher().due_at() == inf
    assert batcher(a=(5, False)).due_at() == 5.01
    assert batcher(a=(5, False), b=(5, False)).due_at() < 5


def test_moving_switches_go_first_and_the_rest_follow():
    waiting = batcher(resting=(5, False), one=(5.1, True), other=(5.2, True))
    assert [list(waiting.take()), list(waiting.take())] == [["one", "other"], ["resting"]]


def test_a_resting_camera_does_not_starve():
    later = 5.1 + HEAD_START_S
    assert "resting" in batcher(resting=(5, False), one=(later, True), other=(later, True)).take()


def test_a_request_larger_than_a_batch_goes_alone():
    waiting = Batcher(max_batch=4, deadline_s=0)
    waiting.add("a", Request(1, READER, [None] * 6, [False] * 6, False, 0))
    assert list(waiting.take()) == ["a"]


def test_a_batch_is_for_one_model():
    waiting = batcher(crops=(5.1, False))
    for worker, sent_at in (("one", 5), ("other", 5.2)):
        waiting.add(worker, Request(1, "emb-yolo", [None], (), False, sent_at))
    assert [list(waiting.take()), list(waiting.take())] == [["one", "other"], ["crops"]]
