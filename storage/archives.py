"""A record with its pictures, as a zip file."""

import json
import zipfile
from collections.abc import Mapping
from io import BytesIO
from pathlib import Path
from typing import Any

from storage.files import write_whole

# Also from a record that does not fit its class.
DAMAGE = (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile)


def write_archive(path: Path, name: str, record: Mapping[str, Any], files: Mapping[str, bytes]) -> None:
    content = BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for member, data in {**files, name: json.dumps(record).encode()}.items():
            archive.writestr(member, data)
    write_whole(path, content.getvalue())


def read_archive(path: Path, name: str) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The JSON file of that name, and the other files."""
    with zipfile.ZipFile(path) as archive:
        files = {member: archive.read(member) for member in archive.namelist()}
    return json.loads(files.pop(name)), files
