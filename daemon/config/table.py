"""What every table of the settings is built on."""

from collections.abc import Iterator
from typing import get_args, get_origin
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ConfigDict, Field, SecretStr

from daemon.config.values import Password


class Table(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, hide_input_in_errors=True, defer_build=True
    )


class Login(Table):
    username: str | None = Field(None, description="The account's name.")
    password: Password = Field(None, alias="password_file", description="A file that holds its password.")

    def login(self, url: SecretStr) -> tuple[str | None, str | None]:
        """The name and the password, from these settings or else from the URL."""
        parts = urlsplit(url.get_secret_value())
        return (
            self.username or (parts.username and unquote(parts.username)),
            self.password.get_secret_value() if self.password else parts.password and unquote(parts.password),
        )


Place = tuple[str | None, ...]  # keys from the top of the file; None stands for a name of the user's own


def tables_of(kind: object, place: Place = ()) -> Iterator[tuple[Place, type[Table]]]:
    """Every table within a type, with its place."""
    if isinstance(kind, type) and issubclass(kind, Table):
        yield place, kind
        for name, field in kind.model_fields.items():
            yield from tables_of(field.annotation, (*place, field.alias or name))
    for inner in get_args(kind):
        yield from tables_of(inner, (*place, None) if get_origin(kind) in (dict, list) else place)
