"""Reads the site's file, and says exactly what is wrong with it."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from daemon.config.plan import plan_switches
from daemon.config.settings import Settings
from daemon.config.table import tables_of
from daemon.config.values import Origin
from daemon.errors import InputError

MAX_CONFIG_BYTES = 1_000_000
MAX_PROBLEMS_SHOWN = 20

MENDS = {
    "string_type": "put the value in quotes",
    "float_type": "write a number, without quotes or a unit",
    "int_type": "write a whole number, without quotes or a unit",
    "model_type": "this must be a [table] of keys",
    "dict_type": "this must be a table of names, such as { A = ... }",
}

Problem = tuple[Sequence[str | int], str]


@dataclass(frozen=True, slots=True)
class Config:
    path: Path
    settings: Settings
    sha256: str

    def error(self, key: Sequence[str], message: str) -> InputError:
        return _error(self.path, [(key, message)])


def load(path: Path, *, open_files: bool = True) -> Config:
    """Without `open_files`, passwords and certificates are left alone, so that any user can query."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_CONFIG_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; give the site's file with --config") from None
    if len(data) > MAX_CONFIG_BYTES:
        raise InputError(
            f"{path}: larger than the limit of {MAX_CONFIG_BYTES:,} bytes; is it the right file?"
        )
    try:
        document = tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path}: not valid TOML: {error}; use plain spaces; text needs straight quotes, as does a name "
            "with more than ASCII letters, digits, - and _; a path with backslashes needs 'single quotes'"
        ) from None
    try:
        settings = Settings.model_validate(document, context=Origin(path.absolute().parent, open_files))
    except ValidationError as error:
        raise _error(path, [_explain(details) for details in error.errors()]) from None
    if problems := list(_crossed_references(settings)) or list(_contradictions(settings)):
        raise _error(path, problems)
    return Config(path, settings, hashlib.sha256(data).hexdigest())


def suggest(name: str, known: Iterable[str]) -> str:
    """The mend for a name that is not among the known ones."""
    names = list(known)
    if close := get_close_matches(name, names, n=1):
        return f'did you mean "{close[0]}"?'
    return "use one of: " + ", ".join(names[:30]) if names else "there are none yet"


def _error(path: Path, problems: Sequence[Problem]) -> InputError:
    lines = [f"{path}: {_dotted(key)}: {message}" for key, message in problems[:MAX_PROBLEMS_SHOWN]]
    return InputError("\n".join(lines))


def _dotted(key: Sequence[str | int]) -> str:
    parts = (str(part) for part in key if part != "[key]")
    return ".".join(p if re.fullmatch(r"[\w-]+", p) else json.dumps(p, ensure_ascii=False) for p in parts)


def _explain(details: ErrorDetails) -> Problem:
    key, kind = details["loc"], details["type"]
    context: dict[str, Any] = details.get("ctx", {})
    if kind in ("extra_forbidden", "missing"):
        table = next(
            table
            for place, table in tables_of(Settings)
            if len(place) == len(key) - 1 and all(a in (None, b) for a, b in zip(place, key, strict=False))
        )
        fields = {field.alias or name: field for name, field in table.model_fields.items()}
        if kind == "missing":
            return key, f"missing; add it. {fields[str(key[-1])].description}"
        return key, f"unknown key; {suggest(str(key[-1]), fields)}"
    if kind == "value_error":
        return key, str(context["error"])
    if kind == "too_long":
        return key, f"has too many entries; the limit is {context['max_length']}"
    return key, MENDS.get(kind, details["msg"].replace("Input should", "must"))


def _crossed_references(settings: Settings) -> Iterator[Problem]:
    for name, switch in settings.switches.items():
        key = ("switches", name)
        named: dict[tuple[str, ...], str | None] = {(*key, "camera"): switch.camera}
        named |= {(*key, "poles", pole, "camera"): one.camera for pole, one in switch.poles.items()}
        for place, camera in named.items():
            if camera is not None and camera not in settings.cameras:
                yield place, f'no camera "{camera}"; {suggest(camera, settings.cameras)}'
        if switch.camera is None and not all(pole.camera for pole in switch.poles.values()):
            yield (*key, "camera"), "missing; name the camera here, or in every pole"
        for pole in switch.sweep.keys() - switch.poles.keys():
            yield (*key, "sweep", pole), f'no pole "{pole}"; {suggest(pole, switch.poles)}'


def _contradictions(settings: Settings) -> Iterator[Problem]:
    for name, poles in plan_switches(settings).items():
        timers = poles[0].timers
        if timers.questionable_after_s > timers.invalid_after_s:
            yield ("switches", name, "questionable_after_s"), "must not be above invalid_after_s; lower it"
    if mqtt := settings.mqtt:
        if (mqtt.ca_file or mqtt.cert_file) and not mqtt.url.get_secret_value().startswith("mqtts"):
            yield ("mqtt", "url"), "TLS files are given, so start it with mqtts://"
        if mqtt.key_file and not mqtt.cert_file:
            yield ("mqtt", "cert_file"), "missing; key_file needs its certificate"
    logins: dict[tuple[str, ...], Any] = {("mqtt",): settings.mqtt}
    logins |= {("cameras", name): camera for name, camera in settings.cameras.items()}
    for key, table in logins.items():
        if table and table.password and not isinstance(table.url, Path) and not table.login(table.url)[0]:
            yield (*key, "username"), "missing; password_file needs it"
