"""Guards a command against a missing optional package, an unwritable output and a half-written file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from detectors.errors import DetectorError


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise DetectorError(f"{error.name} is not installed; install bladewatch[{extra}]") from error


@contextmanager
def writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DetectorError(f"{error.filename}: {error.strerror}; give a path that can be written") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which takes the place of `path` only once it is whole."""
    unfinished = path.with_name(f"{path.name}.part")
    try:
        yield unfinished
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def writable(out: Path) -> Path:
    """Found out now, and not after an hour's work."""
    if out.is_dir() or not out.parent.is_dir():
        raise DetectorError(f"--out {out}: give a file name in a folder that exists")
    return out
