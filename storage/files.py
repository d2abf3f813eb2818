"""Small files in the data folder that belong to something with a user's name."""

import hashlib
import os
import re
import tempfile
from pathlib import Path


def file_name(*names: str) -> str:
    """Recognisable, safe in any path, and different for different names."""
    legible = re.sub(r"[^A-Za-z0-9]+", "-", "-".join(names)).strip("-")[:40]
    return f"{legible}_{hashlib.sha256('/'.join(names).encode()).hexdigest()[:12]}"


def write_whole(path: Path, data: bytes) -> None:
    """A reader, or a power cut, finds the old content or the new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder, Path(folder, "new").open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
        Path(file.name).replace(path)


def version(path: Path) -> tuple[int, int] | None:
    """Changes whenever `write_whole` replaces the file. None if there is no file."""
    try:
        status = path.stat()
    except (FileNotFoundError, NotADirectoryError):
        return None
    return status.st_ino, status.st_mtime_ns
