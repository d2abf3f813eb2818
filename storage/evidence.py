"""Folders of pictures and clips, one for each position event, within a bounded space."""

import logging
import shutil
import threading
from pathlib import Path

log = logging.getLogger(__name__)

MAX_HEADROOM_BYTES = 500_000_000  # of free disk, left for the history
HEADROOM_SHARE = 0.05  # on a small disk
SWEEP_S = 10.0
STILL_WRITTEN = 64  # the newest folders are measured anew at every sweep


class Evidence:
    """Folders are named in the order of their making, so expiry does not depend on the clock."""

    def __init__(self, data_dir: Path, max_bytes: int) -> None:
        self.max_bytes = max_bytes
        self.thread = threading.Thread(target=self._sweep_for_ever, name="evidence", daemon=True)
        self._stopping = threading.Event()
        self._data_dir = data_dir
        self._count = max((int(folder.name.partition("-")[0]) for folder in self._folders()), default=0)
        self._sizes: dict[Path, int] = {}

    def new_folder(self, event_id: str) -> tuple[str, Path]:
        """Its path from the data folder, and its whole path."""
        self._count += 1
        name = f"evidence/{self._count:09}-{event_id}"
        return name, self._data_dir / name

    def stop(self) -> None:
        self._stopping.set()

    def expire(self) -> None:
        """Deletes the oldest until the rest fits the limit and leaves room for the history."""
        folders = self._folders()
        known = {f: self._sizes.get(f) for f in folders[:-STILL_WRITTEN]}
        self._sizes = {f: known.get(f) or sum(file.stat().st_size for file in f.iterdir()) for f in folders}
        disk = shutil.disk_usage(self._data_dir)
        headroom = min(MAX_HEADROOM_BYTES, disk.total * HEADROOM_SHARE)
        excess = max(sum(self._sizes.values()) - self.max_bytes, headroom - disk.free)
        for folder in folders:
            if excess <= 0:
                break
            shutil.rmtree(folder)
            excess -= self._sizes[folder]

    def _folders(self) -> list[Path]:
        return sorted(self._data_dir.glob(f"evidence/{'[0-9]' * 9}-*/"))

    def _sweep_for_ever(self) -> None:
        while not self._stopping.wait(SWEEP_S):
            try:
                self.expire()
            except OSError as error:
                log.warning("old evidence cannot be deleted: %s", error)
