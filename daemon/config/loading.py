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

from daemon.config.centre import OF_SITES, CentreSettings
from daemon.config.plan import plan_switches
from daemon.config.points import point_problems
from daemon.config.settings import Settings
from daemon.config.table import tables_of
from daemon.config.thermal_plan import thermal_problems
from daemon.config.values import Origin
from daemon.errors import InputError

MAX_CONFIG_BYTES = 1_000_000
MAX_PROBLEMS_SHOWN = 20

MENDS = {
    "string_type": "put the value in quotes",
    "float_type": "write a number, without quotes or a unit",
    "int_type": "write a whole number, without quotes or a unit",
    "list_type": "write a list, in [square brackets]",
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


def load(path: Path, *, open_files: bool = True, either: bool = False) -> Config:
    """A site's file, or with `either` the centre's too.

    Without `open_files`, passwords and certificates are left alone, so that any user can query.
    """
    document, sha256 = _read(path)
    is_centre = either and document.keys() & {"mqtt", "centre"} and not document.keys() & OF_SITES
    return _checked(path, document, sha256, CentreSettings if is_centre else Settings, open_files)


def load_centre(path: Path) -> Config:
    document, sha256 = _read(path)
    if strays := [key for key in document if key in OF_SITES]:
        mend = "the centre's file has none; take it out, or start a site with `bladewatch run`"
        raise _error(path, [([key], mend) for key in strays])
    return _checked(path, document, sha256, CentreSettings, True)


def _read(path: Path) -> tuple[dict[str, Any], str]:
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
        return tomllib.loads(data.decode("utf-8-sig")), hashlib.sha256(data).hexdigest()
    except UnicodeError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"{path}: not valid TOML: {error}; use plain spaces; text needs straight quotes, as does a name "
            "with more than ASCII letters, digits, - and _; a path with backslashes needs 'single quotes'"
        ) from None


def _checked(
    path: Path, document: dict[str, Any], sha256: str, model: type[Settings], open_files: bool
) -> Config:
    try:
        settings = model.model_validate(document, context=Origin(path.absolute().parent, open_files))
    except ValidationError as error:
        raise _error(path, [_explain(details, model) for details in error.errors()]) from None
    if problems := list(_crossed_references(settings)) or list(_contradictions(settings)):
        raise _error(path, problems)
    return Config(path, settings, sha256)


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


def _explain(details: ErrorDetails, model: type[Settings]) -> Problem:
    key, kind = details["loc"], details["type"]
    context: dict[str, Any] = details.get("ctx", {})
    if kind in ("extra_forbidden", "missing"):
        table = next(
            table
            for place, table in tables_of(model)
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
    yield from thermal_problems(settings, suggest)
    yield from point_problems(settings, suggest)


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
    if (
        settings.redis
        and settings.redis.ca_file
        and not settings.redis.url.get_secret_value().startswith("rediss")
    ):
        yield ("redis", "url"), "ca_file is given, so start it with rediss://"
    logins: dict[tuple[str, ...], Any] = {("mqtt",): settings.mqtt}
    logins |= {("cameras", name): camera for name, camera in settings.cameras.items()}
    for key, table in logins.items():
        if table and table.password and not isinstance(table.url, Path) and not table.login(table.url)[0]:
            yield (*key, "username"), "missing; password_file needs it"
