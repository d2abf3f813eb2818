"""Writing to the data folder, which a command may try as the wrong user."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from daemon.errors import InputError


@contextmanager
def as_daemon(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; run this as the daemon's user") from None
