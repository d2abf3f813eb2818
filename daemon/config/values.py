"""The kinds of value that a setting can hold, each with its checks."""

import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, ValidationInfo

MAX_NAME_LENGTH = 100
UNPRINTABLE = {"Cc", "Cf", "Cn", "Cs", "Zl", "Zp"}


@dataclass(frozen=True, slots=True)
class Origin:
    """Where the file lies, and whether the files that it names are needed."""

    folder: Path
    open_files: bool


class Address(NamedTuple):
    host: str
    port: int

    @property
    def url(self) -> str:
        """Where a program on the same machine finds it."""
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self.host, self.host)
        return f"http://[{host}]:{self.port}" if ":" in host else f"http://{host}:{self.port}"


def _origin(info: ValidationInfo) -> Origin:
    assert isinstance(info.context, Origin)
    return info.context


def check_name(name: str) -> str:
    if not name.strip() or len(name) > MAX_NAME_LENGTH:
        raise ValueError(f"a name needs 1 to {MAX_NAME_LENGTH} characters")
    for character in name:
        if character in "/+#" or unicodedata.category(character) in UNPRINTABLE:
            raise ValueError(f'{character!r} is not allowed in an MQTT topic level; use "-" instead')
    return name


def _region(value: object) -> object:
    if not isinstance(value, list) or len(value) != 4 or any(type(n) not in (int, float) for n in value):
        raise ValueError("write a region as four numbers, [x0, y0, x1, y1]")
    if not all(0 <= number <= 1 for number in value):
        raise ValueError("use fractions of the frame, 0 to 1: divide pixels by the width and the height")
    if value[0] >= value[2] or value[1] >= value[3]:
        raise ValueError("x0 must be less than x1, and y0 less than y1: give two corners, not a size")
    return tuple(value)


def _path(value: object, info: ValidationInfo) -> Path:
    if not isinstance(value, str) or not value or "\0" in value:
        raise ValueError("write a path in quotes")
    return _origin(info).folder / value


def _file(path: Path, info: ValidationInfo) -> Path:
    try:
        if _origin(info).open_files and not path.is_file():
            raise ValueError("there is no such file; a relative path starts from the config's folder")
    except OSError as error:
        raise ValueError(f"{error.strerror}; let this user into the file's folder") from None
    return path


def _password(value: object, info: ValidationInfo) -> SecretStr | None:
    path = _file(_path(value, info), info)
    if not _origin(info).open_files:
        return None
    try:
        return SecretStr(path.read_text("utf-8-sig").rstrip("\n"))
    except OSError as error:
        raise ValueError(f"{error.strerror}; let this user read the file") from None
    except UnicodeError:
        raise ValueError("save the file as UTF-8") from None


def _address(value: object) -> Address:
    try:
        parts = urlsplit(f"//{value}")
        if parts.hostname and parts.port:
            return Address(parts.hostname, parts.port)
    except ValueError:
        pass
    raise ValueError('write an address and a port, such as "127.0.0.1:8470"')


def url_of(*schemes: str) -> Callable[[object], SecretStr]:
    """A URL is kept as a secret and never quoted, because it may hold a password."""

    def check(value: object) -> SecretStr:
        scheme, _, rest = str(value).strip().partition("://")
        if scheme.lower() not in schemes:
            raise ValueError("start the URL with " + " or ".join(f"{name}://" for name in schemes))
        url = f"{scheme.lower()}://{rest}"
        try:
            parts = urlsplit(url)
            sound = parts.hostname and parts.port != 0 and url.count("@") == parts.netloc.count("@")
        except ValueError:
            sound = False
        if not sound:
            raise ValueError(
                f'write it as "{schemes[0]}://host:port", with any login in username and password_file'
            )
        return SecretStr(url)

    return check


def _source(value: object, info: ValidationInfo) -> SecretStr | Path:
    if ":/" in str(value):
        return url_of("rtsp", "rtsps", "http", "https")(value)
    return _path(value, info)


Name = Annotated[str, AfterValidator(check_name)]
Box = Annotated[tuple[float, float, float, float], BeforeValidator(_region)]
Location = Annotated[Path, BeforeValidator(_path)]
File = Annotated[Location, AfterValidator(_file)]
Password = Annotated[SecretStr | None, BeforeValidator(_password)]
Listen = Annotated[Address, BeforeValidator(_address)]
Source = Annotated[SecretStr | Path, BeforeValidator(_source)]
Seconds = Annotated[float, Field(gt=0, le=7 * 86400)]
