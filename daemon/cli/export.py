"""`bladewatch export`: writes a checked copy of a model that finds boxes."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import FormatOption
from daemon.cli.output import Format, show
from detectors.errors import DetectorError
from detectors.training.guards import needs_extra, writable, writing


def command(
    model: Annotated[str, typer.Argument(metavar="emb-yolo|infrared|PATH")],
    out: Annotated[Path, typer.Option(help="The ONNX file to write.")],
    int8: Annotated[
        Path | None, typer.Option(help="Quantise, with ranges from the typical pictures in this folder.")
    ] = None,
    size: Annotated[int | None, typer.Option(min=64, max=4096, help="The input's longest side.")] = None,
    min_score: Annotated[float | None, typer.Option(min=0.001, max=1, help="The model's threshold.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Write a model as ONNX, at another size, threshold or precision, and check it against torch."""
    if writable(out).exists():  # it may be in service
        raise DetectorError(f"--out {out}: it exists; give another name")
    with needs_extra("train"):
        from detectors.runtime.finder import model_path
        from detectors.training.conversion import convert
    with writing():
        row = convert(model_path(model), out, int8, size, min_score)
    show([row], list(row), form)
