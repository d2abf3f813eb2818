"""The settings of the web server."""

import ssl
from typing import Self

from pydantic import Field, model_validator

from daemon.config.table import Table
from daemon.config.values import File, Listen


class Http(Table):
    listen: Listen = Field("127.0.0.1:8470", validate_default=True, description="Address and port.")
    cert_file: File | None = Field(None, description="The server's certificate. With it, all is HTTPS.")
    key_file: File | None = Field(None, description="That certificate's key.")

    @model_validator(mode="after")
    def _paired(self) -> Self:
        if self.key_file and not self.cert_file:
            raise ValueError("key_file needs its certificate; add cert_file")
        return self

    @property
    def url(self) -> str:
        """Where a program on the same machine finds it."""
        return self.listen.url.replace("http", "https", 1) if self.cert_file else self.listen.url

    def check_tls(self) -> None:
        """Raises OSError if the certificate and key cannot be used."""
        if self.cert_file:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(self.cert_file, self.key_file, "")
