"""Options that several commands share."""

import getpass
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.output import Format
from detectors.runtime.devices import Device

ConfigOption = Annotated[
    Path, typer.Option("--config", "-c", envvar="BLADEWATCH_CONFIG", help="The site's TOML file.")
]
FormatOption = Annotated[Format, typer.Option("--format", help="json prints one object a line.")]
ByOption = Annotated[
    str, typer.Option(default_factory=getpass.getuser, help="Who does it; by default, this user.")
]
WhyOption = Annotated[str | None, typer.Option(help="The reason, for the record.")]
DeviceOption = Annotated[Device, typer.Option(help="auto takes a CUDA card if one works.")]
ThreadsOption = Annotated[int, typer.Option(min=1, max=1024, help="For the network, on the CPU.")]
MinScoreOption = Annotated[
    float | None, typer.Option(min=0, max=1, help="The least score to report. By default, the model's own.")
]
TileOption = Annotated[
    bool,
    typer.Option("--tile", help="Also search a large picture piece by piece, for small, distant things."),
]
SkipBadOption = Annotated[bool, typer.Option("--skip-bad", help="List a data set's bad files, and go on.")]


def parse_time(text: str) -> datetime:
    """RFC 3339, or `now`. Like every stamp, a time without a zone is UTC."""
    try:
        time = datetime.now(UTC) if text == "now" else datetime.fromisoformat(text.strip().upper())
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise typer.BadParameter("write a time such as 2027-01-02T06:49Z or 2027-01-02T14:49+08:00") from None
