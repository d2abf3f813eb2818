"""The lock that gives a data folder to one daemon. Its time is that daemon's last sign of life."""

import fcntl
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from storage.errors import StorageError

LOCK = "daemon.lock"
MARK_S = 0.5


def last_alive(data_dir: Path) -> datetime:
    try:
        return datetime.fromtimestamp((data_dir / LOCK).stat().st_mtime, UTC)
    except OSError:
        return datetime.fromtimestamp(0, UTC)


class Presence:
    def __init__(self, data_dir: Path) -> None:
        self.predecessor_alive_at = last_alive(data_dir)
        try:
            data_dir.mkdir(parents=True, exist_ok=True)
            self._file = os.open(data_dir / LOCK, os.O_RDWR | os.O_CREAT, 0o640)
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StorageError(f"{data_dir}: a daemon is using this data_dir; stop it first") from None
        except OSError as error:
            raise StorageError(
                f"{data_dir}: {error.strerror}; set data_dir to a folder this user can write"
            ) from None

    def close(self) -> None:
        os.close(self._file)

    def mark(self) -> None:
        """Costs no write of its own: the kernel stores the time when it next flushes."""
        with suppress(OSError):
            os.utime(self._file)
