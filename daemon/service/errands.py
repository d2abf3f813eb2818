"""Runs a job in a process of its own, which can neither hold up the supervisor nor swell it."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import ParamSpec, TypeVar

from daemon.errors import InputError
from daemon.logs import start_log
from detectors.errors import DetectorError
from storage.errors import StorageError

PATIENCE_S = 90  # above the wait for a camera's keyframe
TURN_S = 10
NICENESS = 10

Given = ParamSpec("Given")
Result = TypeVar("Result")

_turns = threading.Semaphore(4)


def errand(job: Callable[Given, Result], *arguments: Given.args, **options: Given.kwargs) -> Result:
    """The job's refusal comes back as an `InputError`."""
    if not _turns.acquire(timeout=TURN_S):
        raise InputError("the daemon is busy with other such work; try again")
    try:
        context = multiprocessing.get_context("forkserver")
        mine, theirs = context.Pipe(duplex=False)
        with mine:
            with theirs:
                context.Process(target=_run, args=(theirs, job, arguments, options), daemon=True).start()
            outcome: Result | InputError = mine.recv()
    except EOFError:
        raise InputError("it failed or took too long; the daemon's log may say why") from None
    finally:
        _turns.release()
    if isinstance(outcome, InputError):
        raise outcome
    return outcome


def _run(
    answer: Connection, job: Callable[..., object], arguments: tuple[object, ...], options: dict[str, object]
) -> None:
    signal.alarm(PATIENCE_S)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.nice(NICENESS)
    Path("/proc/self/comm").write_text("bw-errand")
    start_log("errand")
    try:
        answer.send(job(*arguments, **options))
    except (InputError, DetectorError, StorageError) as error:
        answer.send(InputError(str(error)))
