"""Keeps a child process alive. One that says nothing is not healthy, and is replaced."""

import logging
import multiprocessing
import multiprocessing.forkserver
import os
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from uuid import uuid4

from daemon.backoff import Backoff

log = logging.getLogger(__name__)

STEADY_AFTER_S = 5.0
CHILD_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "MALLOC_ARENA_MAX": "1",
    # Frames get pages of their own. Among the kept packets they would fragment the heap.
    "MALLOC_MMAP_THRESHOLD_": "500000",
}

_context = multiprocessing.get_context("forkserver")


def start_fork_server() -> None:
    """Call it early: it imports the workers' libraries while the supervisor imports its own."""
    os.environ |= CHILD_ENVIRONMENT
    _context.set_forkserver_preload(["daemon.cli", "daemon.service.child"])
    multiprocessing.forkserver.ensure_running()


def _enter(*arguments: object) -> None:
    from daemon.service.child import run

    run(*arguments)  # type: ignore[arg-type]


class Child:
    def __init__(
        self, name: str, role: str, arguments: Callable[[], tuple[object, ...]], patience_s: float
    ) -> None:
        self.name = name
        self.identity = b""  # of its present life, on the channels
        self.heard_at: float | None = None
        self.pid: int | None = None
        self._role = role
        self._arguments = arguments
        self._patience_s = patience_s
        self._process: BaseProcess | None = None
        self._backoff = Backoff(0.2, 4)
        self._start_at = 0.0

    def tend(self, now: float) -> bool:
        """Starts it when that is due. True if it has just been lost."""
        if self._process is None:
            if now >= self._start_at:
                self._start(now)
            return False
        silent_s = now - max(self.heard_at or 0, self._start_at)
        if self._process.is_alive() and silent_s < self._patience_s:
            return False
        code = self._process.exitcode
        log.warning(
            "%s: %s; restarting it", self.name, "it hangs" if code is None else f"it ended with {code}"
        )
        if now - self._start_at > STEADY_AFTER_S:
            self._backoff.reset()
        self.stop()
        self._start_at = now + self._backoff.next()
        return True

    def stop(self) -> None:
        """A child holds nothing that needs saving, and SIGKILL ends even a stopped one."""
        if self._process:
            self._process.kill()
            self._process = self.pid = None

    def _start(self, now: float) -> None:
        self.identity, self._start_at = uuid4().hex.encode(), now
        arguments = (self.name, self._role, self.identity, *self._arguments())
        process = _context.Process(target=_enter, args=arguments, daemon=True)
        try:
            process.start()
        except (OSError, EOFError) as error:
            log.error("%s: cannot start: %s", self.name, error)
            self._start_at = now + self._backoff.next()
        else:
            self._process, self.pid = process, process.pid
