"""`bladewatch test`."""

import time
from typing import Annotated

import typer

from daemon.cli.api import call
from daemon.cli.options import ByOption, ConfigOption, WhyOption
from daemon.switches.terms import Position

PAUSE_S = 2.0  # for someone at the far end to read each one


def command(
    switch: str,
    config: ConfigOption,
    by: ByOption,
    position: Annotated[Position | None, typer.Argument(help="Without it, all four in turn.")] = None,
    why: WhyOption = None,
) -> None:
    """Send a test of a switch through every output. Its real position and quality are not touched."""
    for number, one in enumerate([position] if position else Position):
        time.sleep(PAUSE_S if number else 0)
        call(config, "test", switch=switch, position=one, by=by, why=why)
        print(f"TEST {switch}: {one}", flush=True)
