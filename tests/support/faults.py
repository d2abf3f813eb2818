"""A disk that fills up, and a wall clock that steps."""

import subprocess
from contextlib import suppress
from pathlib import Path


class SmallDisk:
    """A real file system of its own on that folder. Mounting needs root."""

    def __init__(self, folder, megabytes=24):
        self.folder = folder
        folder.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder], check=True)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        subprocess.run(["umount", "--lazy", self.folder], check=True)

    def fill(self):
        with suppress(OSError), (self.folder / "filler").open("ab", buffering=0) as filler:
            while filler.write(bytes(1 << 20)):
                pass

    def free(self):
        (self.folder / "filler").unlink(missing_ok=True)


class WallClock:
    """libfaketime moves the wall clock of the processes that get `environment`, and no other clock."""

    def __init__(self, folder):
        self._file = folder / "clock"
        self.set("+0")
        self.environment = {
            "LD_PRELOAD": str(next(Path("/usr/lib").glob("*/faketime/libfaketimeMT.so.1"))),
            "FAKETIME_TIMESTAMP_FILE": str(self._file),
            "FAKETIME_CACHE_DURATION": "1",
            "FAKETIME_DONT_FAKE_MONOTONIC": "1",
            "FAKETIME_FORCE_MONOTONIC_FIX": "0",
            "NO_FAKE_STAT": "1",
        }

    def set(self, offset):
        """Such as "+3600", or "-57y"."""
        self._file.with_suffix(".new").write_text(offset)
        self._file.with_suffix(".new").replace(self._file)
