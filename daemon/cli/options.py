"""Options and output that several commands share."""

import csv
import getpass
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from daemon.spreadsheet import cell


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


class Export(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


ConfigOption = Annotated[
    Path, typer.Option("--config", "-c", envvar="BLADEWATCH_CONFIG", help="The site's TOML file.")
]
FormatOption = Annotated[Format, typer.Option("--format", help="json prints one object a line.")]
ByOption = Annotated[
    str, typer.Option(default_factory=getpass.getuser, help="Who does it; by default, this user.")
]
WhyOption = Annotated[str | None, typer.Option(help="The reason, for the record.")]


def parse_time(text: str) -> datetime:
    """RFC 3339, or `now`. Like every stamp, a time without a zone is UTC."""
    try:
        time = datetime.now(UTC) if text == "now" else datetime.fromisoformat(text.strip().upper())
        return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise typer.BadParameter("write a time such as 2027-01-02T06:49Z or 2027-01-02T14:49+08:00") from None


def show(rows: Iterable[Mapping[str, object]], columns: Sequence[str], form: Format | Export) -> None:
    """Prints whole rows as JSON lines, or the given columns as a table or CSV."""
    if form == Format.JSON:
        for row in rows:
            print(json.dumps(row, ensure_ascii=False))
        return
    if form == Export.CSV:
        writer = csv.writer(sys.stdout)
        writer.writerow(columns)
        writer.writerows([cell(row.get(name)) for name in columns] for row in rows)
        return

    from rich.console import Console
    from rich.table import Column, Table

    table = Table(*(Column(name, overflow="fold") for name in columns), box=None)
    for row in rows:
        table.add_row(*("" if row.get(name) is None else str(row[name]) for name in columns))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 1000  # a pipe gets one line a row
    console.print(table)
