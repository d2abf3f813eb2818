"""Regions that a model has found, kept in the data folder so that their names last."""

import logging
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from detectors.runtime.boxes import Region
from storage.files import write_whole

log = logging.getLogger(__name__)

Found = dict[str, dict[str, Region]]  # by switch and then pole, or by part and then phase
STORED = TypeAdapter(Found)


def load_found(path: Path) -> Found:
    try:
        return STORED.validate_json(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValidationError):
        log.error("%s cannot be read, so its camera is surveyed anew", path)
        return {}


def store_found(path: Path, found: Found) -> None:
    try:
        write_whole(path, STORED.dump_json(found))
    except OSError as error:
        log.warning("%s is kept in memory only: %s", path, error.strerror)
