"""The settings of the web server."""

from pydantic import Field

from daemon.config.table import Table
from daemon.config.values import Listen


class Http(Table):
    listen: Listen = Field("127.0.0.1:8470", validate_default=True, description="Address and port.")
