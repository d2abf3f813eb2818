"""The files in which the console keeps cameras' passwords, beside the site's file."""

import re
import secrets
from pathlib import Path
from typing import Self

from daemon.config.editing import Entry
from daemon.errors import InputError
from storage.files import file_name, write_whole

FOLDER = "passwords"


class PasswordSwap:
    """A new password gets a new file, so the site's file never pairs an address with another's password."""

    def __init__(self, config: Path, camera: str) -> None:
        self._folder = config.parent
        self._stem = f"{FOLDER}/{file_name(camera)}-"
        self._old: str | None = None
        self._spare: str | None = None  # whichever of the two the site's file does not name

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._spare:
            (self._folder / self._spare).unlink(missing_ok=True)

    def replace(self, entry: Entry | None, password: str | None) -> str | None:
        """Returns the new `password_file`. A file that the console did not make is left alone."""
        old = (entry or {}).get("password_file", "")
        self._old = old if re.fullmatch(f"{self._stem}[0-9a-f]+", old) else None
        if password:
            name = self._stem + secrets.token_hex(4)
            try:
                (self._folder / FOLDER).mkdir(0o750, exist_ok=True)
                write_whole(self._folder / name, password.encode())
            except OSError as error:
                raise InputError(
                    f"{self._folder}: {error.strerror}; let the daemon's user write there"
                ) from None
            self._spare = name
        return self._spare

    def commit(self) -> None:
        self._spare = self._old
