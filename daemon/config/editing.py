"""Changes one camera or switch in the site's file, and leaves its comments and layout as they are."""

import os
import re
import stat
import tomllib
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any
from uuid import uuid4

import tomlkit
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Table

from daemon.config.loading import Config, load
from daemon.errors import InputError

BOM = "\ufeff"

Entry = dict[str, Any]


def edit(path: Path, section: str, name: str, change: Callable[[Entry | None], Entry | None]) -> Config:
    """`change` gets the entry as the file has it, and returns what it should be. None is no entry.

    The file is replaced in one step, and only by settings that load.
    """
    load(path, open_files=False)  # says what is wrong with a file that someone has edited meanwhile
    stored = path.read_bytes().decode()
    text = stored.removeprefix(BOM).replace("\r\n", "\n")
    entries = tomllib.loads(text).get(section, {})
    edited = with_entry(text, section, name, change(deepcopy(entries.get(name))))
    edited = BOM * stored.startswith(BOM) + (edited.replace("\n", "\r\n") if "\r\n" in stored else edited)
    try:
        with _beside(path, edited) as trial:
            try:
                config = load(trial)
            except InputError as error:
                raise InputError(str(error).replace(f"{trial}: ", "")) from None
        with _beside(path.resolve(), edited) as new:
            new.replace(path.resolve())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; let the daemon's user write in its folder") from None
    return Config(path, config.settings, config.sha256)


def with_entry(text: str, section: str, name: str, entry: Entry | None) -> str:
    """TOML has many ways to lay out one table, so each result is read back before it is trusted."""
    wanted = tomllib.loads(text)
    old = wanted.setdefault(section, {}).pop(name, None)
    if entry is not None:
        wanted[section][name] = entry
    for way in (_in_place,) if old is not None or entry is None else (_appended, _in_place):
        with suppress(TOMLKitError, tomllib.TOMLDecodeError, LookupError, ValueError):
            edited = way(text, section, name, entry)
            if {section: {}} | tomllib.loads(edited) == wanted:
                return edited
    raise InputError(f"{section}: the file's layout cannot be kept; make this change in an editor")


def _appended(text: str, section: str, name: str, entry: Entry | None) -> str:
    """At the end, where it comes between no comment and what that is about."""
    table = tomlkit.table()
    _merge(table, entry or {})
    head = f"[{section}.{tomlkit.key(name).as_string()}]"
    return f"{text.removesuffix(chr(10))}\n\n{head}\n{table.as_string()}"


def _in_place(text: str, section: str, name: str, entry: Entry | None) -> str:
    document = tomlkit.parse(text)
    entries: Any = document[section]
    gone = uuid4().hex
    if entry is None:
        _remove(entries, name, gone)
    elif name in entries:
        _merge(entries[name], entry, gone)
    else:
        entries[name] = _inline(entry)
    return re.sub(rf"(?m)^.*\[{gone}\].*\n?", "", document.as_string())


def _merge(table: MutableMapping[str, Any], wanted: Mapping[str, Any], gone: str = "") -> None:
    for key in [key for key in table if key not in wanted]:
        _remove(table, key, gone)
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            _merge(table[key], value, gone)
        elif table.get(key) != value:
            table[key] = _inline(value)


def _remove(parent: MutableMapping[str, Any], key: str, gone: str) -> None:
    """The comments after a table's last key count as its own, but are about the next. So it is only emptied,
    and its heading is marked with `gone`."""
    table = parent[key]
    if isinstance(table, Table):
        _merge(table, {}, gone)
        table.display_name = gone
    else:
        del parent[key]


def _inline(value: object) -> object:
    if not isinstance(value, dict):
        return value
    table = tomlkit.inline_table()
    table.update({key: _inline(inner) for key, inner in value.items()})
    return table


@contextmanager
def _beside(path: Path, text: str) -> Iterator[Path]:
    """A file on disk that no more users can read than the one that it may replace."""
    old = path.stat()
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        try:
            file.write(text.encode())
            file.flush()
            mode = stat.S_IMODE(old.st_mode)
            try:
                os.fchown(file.fileno(), old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
            except PermissionError:
                mode &= ~stat.S_IRWXG
            os.fchmod(file.fileno(), mode)
            os.fsync(file.fileno())
            yield Path(file.name)
        finally:
            Path(file.name).unlink(missing_ok=True)
