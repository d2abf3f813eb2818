"""`bladewatch evaluate`: measures the reader on labelled crops."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import Format, FormatOption, show
from daemon.cli.read import ModelOption
from detectors.training.guards import writing

LabelledFolders = Annotated[
    list[Path], typer.Argument(help="Crops in folders named open, closed, intermediate or no-switch.")
]


def command(
    folders: LabelledFolders,
    model: ModelOption = None,
    groups: Annotated[bool, typer.Option("--groups", help="Add a row for each group.")] = False,
    errors: Annotated[
        Path | None, typer.Option(help="Write a contact sheet of the errors to this PNG.")
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Measure accuracy, the share answered and wrong answers on labelled crops."""
    from detectors.runtime.reader import Reader
    from detectors.training.evaluation import read_examples, report, write_error_sheet
    from detectors.training.labelled import load_examples

    results = read_examples(Reader(model), load_examples(folders))
    rows = list(report(results, groups))
    show(rows, list(rows[0]), form)
    if errors:
        with writing():
            write_error_sheet(results, errors)
