"""Turns a missing optional package, or an unwritable output, into a message with its mend."""

from collections.abc import Iterator
from contextlib import contextmanager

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
