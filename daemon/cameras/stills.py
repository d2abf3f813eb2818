"""A worker's latest picture with its readings, which it sends only while someone is looking."""

import threading
import time
from dataclasses import dataclass

from daemon.config.plan import PoleId

ASK_EVERY_S = 2.0
WANTED_FOR_S = 6.0


@dataclass(frozen=True, slots=True)
class Peek:
    """Asks a worker for its stills, for the next `WANTED_FOR_S`."""


@dataclass(frozen=True, slots=True)
class PoleSight:
    regions: list[tuple[float, float, float, float]]  # where the region and any sweep lay in this picture
    position: str | None
    reason: str | None  # why there is no position
    scores: dict[str, float]


@dataclass(frozen=True, slots=True)
class Still:
    at: float
    jpeg: bytes
    width: int
    height: int
    poles: dict[PoleId, PoleSight]


class Gallery:
    """The supervisor's end. Any thread may look; only the main loop may use the channel."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._stills: dict[str, Still] = {}
        self._looked_at: dict[str, float] = {}
        self._asked_at: dict[str, float] = {}

    def look(self, camera: str, patience_s: float) -> Still | None:
        with self._changed:
            self._looked_at[camera] = time.monotonic()
            return self._changed.wait_for(lambda: self._stills.get(camera), patience_s)

    def hang(self, camera: str, still: Still) -> None:
        with self._changed:
            if camera in self._looked_at:
                self._stills[camera] = still
                self._changed.notify_all()

    def forget(self, camera: str) -> None:
        with self._changed:
            self._stills.pop(camera, None)
            self._asked_at.pop(camera, None)

    def to_ask(self, now: float) -> list[str]:
        """The cameras that are due a `Peek`. What nobody looks at any more is dropped."""
        with self._changed:
            for camera in [name for name, at in self._looked_at.items() if now - at > WANTED_FOR_S]:
                del self._looked_at[camera]
                self.forget(camera)
            due = [name for name in self._looked_at if now - self._asked_at.get(name, 0) >= ASK_EVERY_S]
            self._asked_at |= dict.fromkeys(due, now)
            return due
