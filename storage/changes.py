"""The log of what people have changed: one JSON line each, only ever added to."""

import json
import logging
import os
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from storage.records import plain, stamp

log = logging.getLogger(__name__)

PAGE_BYTES = 64_000


def record_change(data_dir: Path, action: str, **details: object) -> None:
    """It never fails: a full disk must not keep an operator from acting. The process's log has it too."""
    entry = {"time": stamp(datetime.now(UTC)), "action": action, **details}
    line = json.dumps(entry, ensure_ascii=False, default=plain)
    log.info("change: %s", line)
    try:
        _path(data_dir).parent.mkdir(parents=True, exist_ok=True)
        with _path(data_dir).open("ab") as file:
            file.write(f"\n{line}".encode())  # the break comes first, and so ends a line that was cut short
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        log.error("%s: %s; that change is in this log only", _path(data_dir), error.strerror)


def record_command(data_dir: Path, action: str, by: str, **details: object) -> None:
    """A change that a command made without the daemon."""
    record_change(data_dir, action, by=by, signed_in=False, details=details)


def changes_before(data_dir: Path, before: int | None) -> tuple[list[dict[str, Any]], int | None]:
    """A page of entries, the newest first, and the `before` of the next page."""
    changes = []
    try:
        with _path(data_dir).open("rb") as file:
            size = file.seek(0, os.SEEK_END)
            end = size if before is None else min(before, size)
            start = file.seek(max(end - PAGE_BYTES, 0))
            cut_off, *lines = file.read(end - start).split(b"\n")
    except FileNotFoundError:
        return [], None
    for line in reversed(lines):
        with suppress(ValueError):
            changes.append(json.loads(line))
    return changes, (start + len(cut_off) if lines else start) or None


def _path(data_dir: Path) -> Path:
    return data_dir / "changes" / "changes.jsonl"
