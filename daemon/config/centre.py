"""The centre's file: a site's, without `site`, cameras and switches."""

from pydantic import Field

from daemon.config.links import Mqtt
from daemon.config.settings import Settings
from daemon.config.table import Table
from daemon.config.values import Name

OF_SITES = ("site", "cameras", "switches", "thermal", "iec104")
IN_EFFECT = ("data_dir", "mqtt", "database", "redis", "http", "centre")


class Centre(Table):
    name: Name = Field("main", description="This collector's name. Each one on a broker needs its own.")
    sites: list[Name] = Field([], max_length=10_000, description="The sites that it collects. Unset: all.")
    silent_after_s: float = Field(
        30, ge=15, le=86400, description="A site that is not heard for this long has invalid switches."
    )


class CentreSettings(Settings):
    site: str = ""
    mqtt: Mqtt = Field(description="The broker that the sites publish to, as `[mqtt]` with a `url`.")
    centre: Centre = Field({}, validate_default=True)
