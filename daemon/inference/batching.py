"""Chooses what goes into the next batch. Pure logic, with time passed in."""

from math import inf

from daemon.inference.messages import Request

HEAD_START_S = 0.5  # of an urgent request over the others; being bounded, it starves none


class Batcher:
    def __init__(self, max_batch: int, deadline_s: float) -> None:
        self._max_batch = max_batch
        self._deadline_s = deadline_s
        self._waiting: dict[bytes, Request] = {}

    def add(self, worker: bytes, request: Request) -> None:
        """A worker waits for one answer at a time, so its new request replaces its last."""
        self._waiting[worker] = request

    def due_at(self) -> float:
        if sum(request.load for request in self._waiting.values()) >= self._max_batch:
            return -inf
        return min((request.sent_at for request in self._waiting.values()), default=inf) + self._deadline_s

    def take(self) -> dict[bytes, Request]:
        """The foremost request, and those next in line for the same model."""
        batch: dict[bytes, Request] = {}
        room = self._max_batch
        line = sorted(self._waiting.items(), key=lambda item: _rank(item[1]))
        for worker, request in (one for one in line if one[1].model == line[0][1].model):
            if batch and request.load > room:
                break
            batch[worker] = self._waiting.pop(worker)
            room -= request.load
        return batch


def _rank(request: Request) -> float:
    return request.sent_at - HEAD_START_S * request.urgent
