"""Saves a change to the site's file, and has the daemon take it up like any other: by a reload."""

import os
import signal
import threading
import time
from collections.abc import Callable

from daemon.config.editing import Entry, edit
from daemon.errors import InputError
from daemon.service.supervisor import Supervisor

RELOAD_S = 15.0
POLL_S = 0.02

_saving = threading.Lock()


def save(
    supervisor: Supervisor,
    section: str,
    name: str,
    change: Callable[[Entry | None], Entry | None],
    saved: Callable[[], None],
) -> None:
    """Calls `saved` once the file is written, and returns once the change is in force."""
    with _saving:
        running, trouble = supervisor.config, supervisor.desk.config_trouble
        edit(running.path, section, name, change)
        saved()
        os.kill(os.getpid(), signal.SIGHUP)
        deadline = time.monotonic() + RELOAD_S
        while supervisor.config is running:
            refusal = supervisor.desk.config_trouble
            if (refusal and refusal is not trouble) or time.monotonic() > deadline:
                raise InputError(f"saved, but not yet in force: {refusal or 'the daemon is busy'}")
            time.sleep(POLL_S)


def check_replacing(what: str, name: str, entry: Entry | None, replace: bool) -> None:
    if entry is not None and not replace:
        raise InputError(f'there is a {what} "{name}" already; choose another name')
    if entry is None and replace:
        raise InputError(f'no {what} "{name}" is in the site\'s file')
