"""The shared detector's models, as a worker sees them."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from daemon.channels import Link
from daemon.inference.messages import READER, Answer, Request
from detectors.errors import DetectorError
from detectors.runtime.boxes import in_fractions, in_pixels
from detectors.runtime.crops import Grey
from detectors.runtime.detection import Detection
from detectors.runtime.fitting import fitted, size_of
from detectors.runtime.reading import Reading

RESEND_S = 1.0


class Remote:
    """It waits for as long as the detector is away, while the camera's packets queue up unharmed."""

    def __init__(self, address: str, while_waiting: Callable[[], None], model: str | Path) -> None:
        self.urgent = False
        self._link = Link(address, queue=2)
        self._while_waiting = while_waiting
        self._model = str(model)
        self._number = 0
        self.name = self.sha256 = ""  # until its first answer

    def _ask(self, pictures: Sequence[Grey], earthing: Sequence[bool] = ()) -> list[Any]:
        self._number += 1
        request = Request(self._number, self._model, pictures, earthing, self.urgent, time.monotonic())
        while True:
            self._link.send(request)
            while answer := self._link.receive(RESEND_S):
                if answer.number != request.number:
                    continue
                if not isinstance(answer, Answer):
                    raise DetectorError(answer.why)
                self.name, self.sha256, self.size = answer.name, answer.sha256, answer.size
                return answer.results
            self._while_waiting()


class RemoteReader(Remote):
    def __init__(self, address: str, while_waiting: Callable[[], None]) -> None:
        super().__init__(address, while_waiting, READER)
        self._ask(())

    def read(self, crops: Grey, earthing: Sequence[bool]) -> list[Reading]:
        return self._ask(list(crops), earthing)


class RemoteFinder(Remote):
    def find(self, pictures: Sequence[Grey]) -> list[list[Detection]]:
        """Boxes are in pixels of the pictures given, though only what the model can use is sent."""
        if not self.name:
            self._ask(())
        small = [fitted(picture, self.size) for picture in pictures]
        return [
            [
                replace(one, box=in_pixels(in_fractions(one.box, size_of(sent)), size_of(picture)))
                for one in found
            ]
            for found, picture, sent in zip(self._ask(small), pictures, small, strict=True)
        ]
