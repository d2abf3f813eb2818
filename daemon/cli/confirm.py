"""`bladewatch confirm`."""

from typing import Annotated, Literal

import typer

from daemon.cli.api import call
from daemon.cli.options import ByOption, ConfigOption, FormatOption, WhyOption
from daemon.cli.output import Format, show
from daemon.errors import InputError

COLUMNS = ("subject", "expected", "outcome", "seen", "reason", "time", "evidence")
EXIT_CODES = {"confirmed": 0, "contradicted": 3, "incomplete": 4, "cannot_judge": 5}


def command(
    switch: str,
    position: Annotated[Literal["open", "closed"], typer.Argument(metavar="open|closed")],
    config: ConfigOption,
    by: ByOption,
    why: WhyOption = None,
    within: Annotated[float, typer.Option(metavar="SECONDS", help="How long the operation may take.")] = 30,
    form: FormatOption = Format.TABLE,
) -> None:
    """Ask whether a switch is in a position, judging only new frames.

    Exits with 0 if that is confirmed, 3 if contradicted, 4 if incomplete, and 5 if it cannot be judged.
    """
    if not 0 < within < 86400:  # the daemon states its own, lower limit
        raise InputError("--within: give a number of seconds, such as 30")
    body = {"switch": switch, "position": position, "within_s": within, "by": by, "why": why}
    answer = call(config, "confirm", wait_s=within, **body)
    show([answer], COLUMNS, form)
    raise typer.Exit(EXIT_CODES[answer["outcome"]])
