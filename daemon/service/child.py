"""What runs in a child process. The fork server imports this once, so that all children share its memory."""

import gc
import multiprocessing
import os
import signal
import threading
from pathlib import Path

import numpy.ma  # noqa: F401  # NumPy would load it in each worker, at its first quantile

from daemon.cameras.worker import work
from daemon.logs import start_log


def run(name: str, role: str, *arguments: object) -> None:
    for number in (signal.SIGINT, signal.SIGHUP):  # those are for the supervisor
        signal.signal(number, signal.SIG_IGN)
    Path("/proc/self/comm").write_text(f"bw-{role}")
    threading.Thread(target=_end_with_supervisor, daemon=True).start()
    start_log(name)
    if role == "worker":
        work(*arguments)  # type: ignore[arg-type]
    else:
        from daemon.inference.server import serve  # ONNX Runtime, which workers do without

        serve(*arguments)  # type: ignore[arg-type]


def _end_with_supervisor() -> None:
    supervisor = multiprocessing.parent_process()
    assert supervisor
    supervisor.join()
    os._exit(0)


gc.freeze()  # a collection would touch, and so copy, every shared page
