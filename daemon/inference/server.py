"""The detector process."""

import logging
import time
from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np

from daemon.channels import Channels, Hub, Link
from daemon.config.settings import Detector
from daemon.inference.batching import Batcher
from daemon.inference.messages import READER, Answer, Pulse, Refusal, Request
from daemon.inference.models import Models
from detectors.errors import DetectorError
from detectors.runtime.reader import Reader

log = logging.getLogger(__name__)

PULSE_S = 1.0


def serve(identity: bytes, channels: Channels, settings: Detector) -> None:
    models = Models(settings)
    log.info("running on %s", models[READER].backend.name)
    workers, supervisor = Hub(channels.detector), Link(channels.supervisor, identity)
    batcher = Batcher(settings.max_batch, settings.deadline_ms / 1000)
    pulse, pulse_at = Pulse(), 0.0
    while True:
        for worker, request in workers.receive(min(batcher.due_at(), pulse_at) - time.monotonic()):
            batcher.add(worker, request)
        if time.monotonic() >= batcher.due_at():
            batch = batcher.take()
            answers: Sequence[Answer | Refusal]
            try:
                answers = _answer(models, list(batch.values()), pulse)
            except DetectorError as error:
                answers = [Refusal(request.number, str(error)) for request in batch.values()]
            for worker, answer in zip(batch, answers, strict=True):
                workers.send(worker, answer)
        if time.monotonic() >= pulse_at:
            supervisor.send(pulse)
            pulse, pulse_at = Pulse(), time.monotonic() + PULSE_S


def _answer(models: Models, requests: list[Request], pulse: Pulse) -> list[Answer]:
    model, began = models[requests[0].model], time.monotonic()
    results: list[Any] = []
    if pictures := [picture for request in requests for picture in request.pictures]:
        if isinstance(model, Reader):
            results = model.read(np.stack(pictures), [flag for one in requests for flag in one.earthing])
        else:
            results = model.find(pictures)
        pulse.batch_sizes.append(len(pictures))
        pulse.inference_s.append(time.monotonic() - began)
        pulse.queue_s += [began - request.sent_at for request in requests]
    rest = iter(results)
    return [
        Answer(one.number, list(islice(rest, len(one.pictures))), model.name, model.sha256, model.size)
        for one in requests
    ]
