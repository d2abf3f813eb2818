"""How the commands print their answers."""

import json
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum

from daemon.spreadsheet import write_csv
from detectors.errors import DetectorError


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


class Export(StrEnum):
    TABLE = "table"
    JSON = "json"
    CSV = "csv"


def show(rows: Iterable[Mapping[str, object]], columns: Sequence[str], form: Format | Export) -> None:
    """Prints whole rows as JSON lines, or the given columns as a table or CSV."""
    if form == Format.JSON:
        sys.stdout.writelines(f"{line}\n" for line in map(json.JSONEncoder(ensure_ascii=False).encode, rows))
    elif form == Export.CSV:
        write_csv(sys.stdout, columns, rows)
    else:
        _show_table([columns, *([_printable(row.get(name)) for name in columns] for row in rows)])


def _show_table(lines: Sequence[Sequence[str]]) -> None:
    """Rich's own tables take over a second for a thousand rows."""
    from rich.cells import cell_len, set_cell_size

    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(set_cell_size, line, widths)).rstrip())


def _printable(value: object) -> str:
    text = "" if value is None else str(value)
    return text if text.isprintable() else repr(text)[1:-1]


class BadFiles:
    """One bad file does not cost the others their answers. They are all named at the end."""

    def __init__(self) -> None:
        self._problems: list[str] = []

    def add(self, error: DetectorError) -> None:
        self._problems.append(str(error))

    @contextmanager
    def noted(self) -> Iterator[None]:
        try:
            yield
        except DetectorError as error:
            self.add(error)

    def report(self) -> None:
        if self._problems:
            raise DetectorError("\n".join(self._problems))
