"""`bladewatch train`: makes model files."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.evaluate import LabelledFolders
from daemon.cli.options import Format, FormatOption, show
from detectors.errors import DetectorError
from detectors.training.guards import needs_extra, writing

command = typer.Typer(help="Train a model, or set its thresholds.", no_args_is_help=True)


@command.command()
def reader(
    layers: Annotated[Path, typer.Argument(help="A folder from `bladewatch synth layers`.")],
    out: Annotated[Path, typer.Option(help="The model file to write.")] = Path("reader.onnx"),
    steps: Annotated[int, typer.Option(min=1, help="Of 64 crops each.")] = 10_000,
    minutes: Annotated[float, typer.Option(min=0.01, help="Finish by then, in fewer steps.")] = float("inf"),
    seed: Annotated[int, typer.Option(min=0)] = 0,
    threads: Annotated[int, typer.Option(min=1)] = 1,
    pretrained: Annotated[
        bool, typer.Option(help="Start from ImageNet weights, which are downloaded.")
    ] = True,
) -> None:
    """Train the reader on rendered layers."""
    if out.is_dir() or not out.parent.is_dir():  # found out now, and not after an hour's work
        raise DetectorError(f"--out {out}: give a file name in a folder that exists")
    with needs_extra("train"):
        from detectors.training.loop import Budget, log
        from detectors.training.reader import train_reader
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    with writing():
        train_reader(layers, out, Budget(steps, minutes * 60), seed, threads, pretrained)


@command.command()
def thresholds(
    model: Annotated[Path, typer.Argument(help="The reader's ONNX file. It is rewritten.")],
    folders: LabelledFolders,
    form: FormatOption = Format.TABLE,
) -> None:
    """Set a reader's thresholds on half of the groups of labelled crops. The weights do not change."""
    with needs_extra("train"):
        from detectors.training.calibration import calibrate
    with writing():
        row = asdict(calibrate(model, folders))
    show([row], list(row), form)
