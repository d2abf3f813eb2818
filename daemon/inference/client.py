"""The shared detector, as a worker sees it."""

import time
from collections.abc import Callable, Sequence

from daemon.channels import Link
from daemon.inference.messages import Answer, Request
from detectors.runtime.crops import Grey
from detectors.runtime.reading import Reading

RESEND_S = 1.0


class RemoteReader:
    """It waits for as long as the detector is away, while the camera's packets queue up unharmed."""

    def __init__(self, address: str, while_waiting: Callable[[], None]) -> None:
        self.urgent = False
        self._link = Link(address, queue=2)
        self._while_waiting = while_waiting
        self._number = 0
        model = self._ask(None, ())
        self.name, self.sha256, self.size = model.name, model.sha256, model.size

    def read(self, crops: Grey, earthing: Sequence[bool]) -> list[Reading]:
        answer = self._ask(crops, earthing)
        self.name, self.sha256 = answer.name, answer.sha256
        return answer.readings

    def _ask(self, crops: Grey | None, earthing: Sequence[bool]) -> Answer:
        self._number += 1
        request = Request(self._number, crops, earthing, self.urgent, time.monotonic())
        while True:
            self._link.send(request)
            while answer := self._link.receive(RESEND_S):
                if isinstance(answer, Answer) and answer.number == request.number:
                    return answer
            self._while_waiting()
