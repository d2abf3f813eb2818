"""The settings of the links to other systems."""

from typing import Annotated

from pydantic import BeforeValidator, Field, SecretStr

from daemon.config.table import Login
from daemon.config.values import File, url_of


class Mqtt(Login):
    url: Annotated[SecretStr, BeforeValidator(url_of("mqtt", "mqtts"))] = Field(
        description="The broker. `mqtts://` is TLS."
    )
    ca_file: File | None = Field(None, description="Who signed the broker's certificate, if not a system CA.")
    cert_file: File | None = Field(None, description="This site's own certificate.")
    key_file: File | None = Field(None, description="That certificate's key.")


class Database(Login):
    url: Annotated[SecretStr, BeforeValidator(url_of("postgresql", "postgres", "postgresql+psycopg"))] = (
        Field(description="A PostgreSQL database that gets a copy of the history.")
    )
