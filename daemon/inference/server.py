"""The detector process."""

import time
from itertools import islice

import numpy as np

from daemon.channels import Channels, Hub, Link
from daemon.config.settings import Detector
from daemon.inference.batching import Batcher
from daemon.inference.messages import Answer, Pulse, Request
from detectors.runtime.reader import Reader

PULSE_S = 1.0


def serve(identity: bytes, channels: Channels, settings: Detector) -> None:
    reader = Reader(settings.reader, settings.threads)
    workers, supervisor = Hub(channels.detector), Link(channels.supervisor, identity)
    batcher = Batcher(settings.max_batch, settings.deadline_ms / 1000)
    pulse, pulse_at = Pulse(), 0.0
    while True:
        for worker, request in workers.receive(min(batcher.due_at(), pulse_at) - time.monotonic()):
            batcher.add(worker, request)
        if time.monotonic() >= batcher.due_at():
            batch = batcher.take()
            for worker, answer in zip(batch, _answer(reader, list(batch.values()), pulse), strict=True):
                workers.send(worker, answer)
        if time.monotonic() >= pulse_at:
            supervisor.send(pulse)
            pulse, pulse_at = Pulse(), time.monotonic() + PULSE_S


def _answer(reader: Reader, requests: list[Request], pulse: Pulse) -> list[Answer]:
    began = time.monotonic()
    readings = []
    if stacks := [request.crops for request in requests if request.crops is not None]:
        readings = reader.read(np.concatenate(stacks), [flag for r in requests for flag in r.earthing])
        pulse.batch_sizes.append(len(readings))
        pulse.inference_s.append(time.monotonic() - began)
        pulse.queue_s += [began - request.sent_at for request in requests]
    rest = iter(readings)
    return [
        Answer(r.number, list(islice(rest, r.count)), reader.name, reader.sha256, reader.size)
        for r in requests
    ]
