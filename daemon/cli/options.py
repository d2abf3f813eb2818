"""Options and output that several commands share."""

import json
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


ConfigOption = Annotated[Path, typer.Option("--config", "-c", help="The site's TOML file.")]
FormatOption = Annotated[Format, typer.Option("--format", help="json prints one object a line.")]


def show(rows: Iterable[Mapping[str, object]], columns: Sequence[str], form: Format) -> None:
    """Prints whole rows as JSON lines, or the given columns as a table."""
    if form is Format.JSON:
        for row in rows:
            print(json.dumps(row, ensure_ascii=False))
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
