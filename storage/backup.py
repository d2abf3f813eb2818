"""Copies what cannot be made again while the daemon runs, and puts a copy back."""

import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from storage.errors import StorageError
from storage.opening import set_aside
from storage.presence import Presence

# Not "access": a restore must not revive a revoked token.
FOLDERS = ("views", "lessons", "changes", "review", "provisional", "thermal")


def back_up(history: Path, target: Path) -> None:
    if target.exists():
        raise StorageError(f"{target}: it exists already; name a new folder")
    with _copy(history, beside=target) as copy:
        copy.rename(target)


def restore(backup: Path, history: Path) -> list[Path]:
    """Returns where the things that it replaced went."""
    with closing(Presence(history.parent)), _copy(backup / history.name, beside=history) as copy:
        places = [history.parent / name for name in (history.name, *FOLDERS)]
        kept = [set_aside(place, "replaced") for place in places if place.exists()]
        for part in copy.iterdir():
            part.rename(history.parent / part.name)
    return kept


@contextmanager
def _copy(history: Path, beside: Path) -> Iterator[Path]:
    """A checked copy whose epochs are closed: however it is put back, no `seq` is used again."""
    try:
        with tempfile.TemporaryDirectory(dir=beside.parent) as scratch:
            copy = Path(scratch, "copy")
            copy.mkdir()
            with closing(sqlite3.connect(f"{history.absolute().as_uri()}?mode=ro", uri=True)) as source:
                source.execute("VACUUM INTO ?", [str((copy / history.name).absolute())])
            with closing(sqlite3.connect(copy / history.name)) as database, database:
                database.execute("INSERT OR IGNORE INTO closed_epochs SELECT DISTINCT epoch FROM events")
            for folder in (history.parent / name for name in FOLDERS):
                if folder.exists():
                    shutil.copytree(folder, copy / folder.name)
            yield copy
    except sqlite3.Error as error:
        raise StorageError(f"{history}: {error}; it must be a whole Bladewatch history") from None
    except OSError as error:
        raise StorageError(
            f"{beside.parent}: {error.strerror or error}; check the folder and the disk"
        ) from None
