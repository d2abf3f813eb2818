"""A file of fixed size that takes events while the database cannot: its space is already ours."""

import json
import os
from collections.abc import Sequence
from pathlib import Path

from storage.records import Event

RESERVE_BYTES = 4_000_000  # some 6,000 events


class Reserve:
    """JSON lines and then zeros. The first line is the epoch and `seq` that the database last took."""

    def __init__(self, path: Path) -> None:
        self._file = os.open(path, os.O_RDWR | os.O_CREAT, 0o640)
        content = os.pread(self._file, RESERVE_BYTES, 0)
        self._used = len(content.rstrip(b"\0"))
        if len(content) < RESERVE_BYTES:
            os.pwrite(self._file, bytes(RESERVE_BYTES - len(content)), len(content))
        self.mark: tuple[str, int] | None = None
        self.events: list[Event] = []
        self._end = 0
        for line in content[: self._used].splitlines(keepends=True):
            try:
                entry = json.loads(line)
            except ValueError:  # cut short by a crash, so it was never published
                break
            self._end += len(line)
            if isinstance(entry, dict):
                self.events.append(entry)
            else:
                self.mark = tuple(entry)

    def add(self, events: Sequence[Event]) -> None:
        """Raises OSError if they are not safely on disk."""
        self._write(self._end, events)

    def reset(self, epoch: str, seq: int) -> None:
        self._write(0, [(epoch, seq)])

    def close(self) -> None:
        os.close(self._file)

    def _write(self, start: int, entries: Sequence[object]) -> None:
        data = "".join(json.dumps(entry) + "\n" for entry in entries).encode()
        if start + len(data) > RESERVE_BYTES:
            raise OSError("the reserve is full")
        padded = data.ljust(self._used - start, b"\0")
        self._used = max(self._used, start + len(data))
        if os.pwrite(self._file, padded, start) < len(padded):
            raise OSError("the reserve was written only in part")
        os.fdatasync(self._file)
        self._end = self._used = start + len(data)
