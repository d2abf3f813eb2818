"""The files in a data set's folder. The hidden ones that desktops leave there do not count."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from detectors.errors import DetectorError
from detectors.runtime.pictures import SUFFIXES

MAX_BYTES = 1_000_000_000


def text_of(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise DetectorError(f"{path}: over {MAX_BYTES // 10**6} MB; split the data set")
        data = path.read_bytes()
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise DetectorError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise DetectorError(f"{path}: not UTF-8; save it as that") from error


def files_in(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top, followlinks=True):
        inner[:] = sorted(name for name in inner if not name.startswith((".", "__MACOSX")))
        yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))


def pictures_in(top: Path) -> list[Path]:
    return sorted(path for path in files_in(top) if path.suffix.lower() in SUFFIXES)
