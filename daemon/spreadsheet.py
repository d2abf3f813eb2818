"""What the commands' and the console's CSV files share."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from typing import IO

EVENT_COLUMNS = (
    *("time", "seq", "kind", "switch", "position", "previous", "quality", "reason"),
    *("alarm", "subject", "action"),
)
WITNESS_COLUMNS = ("contact", "expected", "outcome", "test_position")
EXPORTED_COLUMNS = (
    *EVENT_COLUMNS,
    *("id", "site", "epoch", "started_at", "confirmed_at", "while_unobserved", "verified", "confidence"),
    *("priority", "detail", "by", "why"),
    *WITNESS_COLUMNS,
)


def write_csv(
    file: IO[str], columns: Sequence[str], rows: Iterable[Mapping[str, object]], *, heading: bool = True
) -> None:
    writer = csv.writer(file)
    writer.writerows([columns] * heading)
    writer.writerows([_cell(row.get(name)) for name in columns] for row in rows)


def _cell(value: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    is_formula = isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value
