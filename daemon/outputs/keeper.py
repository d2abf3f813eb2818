"""A thread that keeps up a link to another system, and tries until it gets through."""

import logging
import threading
import time
from abc import ABC, abstractmethod

from daemon.backoff import Backoff
from storage.errors import StorageError

log = logging.getLogger(__name__)


class DeliveryError(Exception):
    """The far end did not take it. The message holds no password."""


class Keeper(ABC):
    def __init__(self, name: str) -> None:
        self.name = name
        self.trouble: tuple[float, str] | None = None  # since when, and what
        self.delivering = False
        self.thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._stopping = threading.Event()
        self._backoff = Backoff(0.25, 3)

    def stop(self) -> None:
        """Its thread ends once its work is done, or at its next failure."""
        self._stopping.set()

    @abstractmethod
    def work(self) -> None:
        """Connects, and returns only once it has been stopped."""

    def succeed(self) -> None:
        if not self.delivering:
            log.info("%s: connected", self.name)
            self.trouble, self.delivering = None, True
            self._backoff.reset()

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self.work()
            except (DeliveryError, StorageError) as error:
                since, told = self.trouble or (time.monotonic(), None)
                if str(error) != told:
                    log.warning("%s: %s. The events wait", self.name, error)
                self.trouble, self.delivering = (since, str(error)), False
                self._stopping.wait(self._backoff.next())
