"""Rendered pictures on disk, as memory-mapped arrays of records."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from detectors.errors import DetectorError


def save_records(
    path: Path, record: np.dtype[np.void], rows: Iterable[tuple[int, tuple[object, ...]]], count: int
) -> None:
    """Takes `count` rows, numbered from 0."""
    unfinished = path.with_suffix(".part")
    records = np.lib.format.open_memmap(unfinished, "w+", record, (count,))
    for index, row in rows:
        records[index] = tuple(row)
    records.flush()
    unfinished.rename(path)


def open_records(path: Path, record: np.dtype[np.void], what: str) -> NDArray[np.void]:
    try:
        return np.asarray(np.load(path, mmap_mode="r")).astype(record, casting="no", copy=False)
    except (OSError, ValueError, EOFError, TypeError) as error:
        raise DetectorError(f"{path}: not a file of {what}; move it out of this folder") from error
