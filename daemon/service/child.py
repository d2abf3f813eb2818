"""What runs in a child process. The fork server imports this once, so that all children share its memory."""

import gc
import multiprocessing
import os
import signal
import threading
from pathlib import Path
from pkgutil import resolve_name

import cv2
import numpy.ma  # noqa: F401  # NumPy would load it in each worker, at its first quantile

import daemon.cameras.switch_worker  # noqa: F401
from daemon.logs import start_log

# Only the first is imported ahead, since the others are few and bring libraries that it does without.
ROLES = {
    "worker": "daemon.cameras.switch_worker:work",
    "thermal": "daemon.thermal.worker:work",
    "detector": "daemon.inference.server:serve",
}


def run(name: str, role: str, *arguments: object) -> None:
    for number in (signal.SIGINT, signal.SIGHUP):  # those are for the supervisor
        signal.signal(number, signal.SIG_IGN)
    Path("/proc/self/comm").write_text(f"bw-{role}")
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    start_log(name)
    cv2.setNumThreads(1)
    resolve_name(ROLES[role])(*arguments)


def _end_with_supervisor() -> None:
    supervisor = multiprocessing.parent_process()
    assert supervisor
    supervisor.join()
    os._exit(0)


gc.freeze()  # a collection would touch, and so copy, every shared page
