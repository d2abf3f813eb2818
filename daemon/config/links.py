"""The settings of the links to other systems."""

import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from daemon.config.table import Login, Table
from daemon.config.values import File, Seconds, url_of


class Mqtt(Login):
    url: Annotated[SecretStr, BeforeValidator(url_of("mqtt", "mqtts"))] = Field(
        description="The broker. `mqtts://` is TLS."
    )
    ca_file: File | None = Field(None, description="Who signed the broker's certificate, if not a system CA.")
    cert_file: File | None = Field(None, description="The certificate to show to the broker.")
    key_file: File | None = Field(None, description="That certificate's key.")


class Database(Login):
    url: Annotated[SecretStr, BeforeValidator(url_of("postgresql", "postgres", "postgresql+psycopg"))] = (
        Field(description="A PostgreSQL database for a copy of the history, or for the centre's own.")
    )


def _numbered(url: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[^/]*//[^/?]*(/[0-9]{0,5})?", url.get_secret_value()):
        raise ValueError('end it with the port or the number of a database: "redis://host:6379/0"')
    return url


class Redis(Login):
    url: Annotated[SecretStr, BeforeValidator(url_of("redis", "rediss")), AfterValidator(_numbered)] = Field(
        description="A Redis that gets the live state and the events. `rediss://` is TLS."
    )
    ca_file: File | None = Field(None, description="Who signed its certificate, if not a system CA.")
    stream_events: int = Field(
        100_000, ge=100, le=10**8, description="About so many events stay in each stream."
    )


class Contacts(Table):
    stale_after_s: Seconds = Field(60, description="A contact that is not reported again in time is stale.")
    mismatch_s: Seconds = Field(30, description="Disagreeing with the camera for this long is an alarm.")
