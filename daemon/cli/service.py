"""`bladewatch service`."""

from typing import Annotated, Literal

import typer

from daemon.cli.api import call
from daemon.cli.options import ByOption, ConfigOption, WhyOption


def command(
    switch: str,
    service: Annotated[Literal["out", "in"], typer.Argument(metavar="out|in")],
    config: ConfigOption,
    by: ByOption,
    why: WhyOption = None,
) -> None:
    """Take a switch out of service, so that it is invalid and raises no alarms, or return it."""
    call(config, "service", switch=switch, in_service=service == "in", by=by, why=why)
