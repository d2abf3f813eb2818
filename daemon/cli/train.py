"""`bladewatch train`: makes model files."""

import logging
import math
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import DeviceOption, FormatOption, SkipBadOption, ThreadsOption
from daemon.cli.output import Format, show
from detectors.errors import DetectorError
from detectors.runtime.devices import Device
from detectors.training.guards import needs_extra, writable, writing
from detectors.training.run import Run

command = typer.Typer(help="Train a model, or set its thresholds.", no_args_is_help=True)

OUT_HELP = "The model file to write. Its checkpoint and curves go beside it."
Steps = Annotated[int | None, typer.Option(min=1, help="By default, as the recipe says.")]
Minutes = Annotated[float, typer.Option(min=0.01, help="Finish by then, in fewer steps.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32)]
Resume = Annotated[bool, typer.Option("--resume", help="Go on from the checkpoint beside --out.")]
Pretrained = Annotated[
    bool, typer.Option(help="Start from ImageNet weights, if any fit. They are downloaded.")
]


@command.command()
def reader(
    layers: Annotated[Path, typer.Argument(help="A folder from `bladewatch synth layers`.")],
    out: Annotated[Path, typer.Option(help=OUT_HELP)] = Path("reader.onnx"),
    start: Annotated[
        str | None, typer.Option("--from", metavar="MODEL", help="Fine-tune this file, or `reader`.")
    ] = None,
    steps: Steps = None,
    minutes: Minutes = math.inf,
    resume: Resume = False,
    seed: Seed = 0,
    threads: ThreadsOption = 1,
    device: DeviceOption = Device.AUTO,
    pretrained: Pretrained = True,
) -> None:
    """Train the reader on rendered layers."""
    writable(out)
    with needs_extra("train"):
        from detectors.runtime.reader import SHIPPED
        from detectors.training.reader import train_reader
    source = SHIPPED if start == "reader" else Path(start) if start else None
    _show_progress()
    with writing():
        train_reader(layers, Run(out, steps, minutes * 60, seed, threads, device, source, pretrained, resume))


@command.command("emb-yolo", help="Train EMB-YOLO, or a variant of it, to find switches in whole frames.")
@command.command("infrared", help="Train the network that finds equipment in thermograms.")
def detector(
    context: typer.Context,
    data: Annotated[
        list[Path], typer.Argument(help="COCO, Pascal VOC or YOLO data sets, or folders from `synth scenes`.")
    ],
    out: Annotated[Path | None, typer.Option(help=OUT_HELP)] = None,
    preset: Annotated[str | None, typer.Option(help="The recipe.")] = None,
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe or the network. May be repeated."),
    ] = None,
    start: Annotated[
        str | None, typer.Option("--from", metavar="MODEL", help="Fine-tune this file or shipped model.")
    ] = None,
    validation: Annotated[
        list[Path] | None,
        typer.Option("--val", help="Validate on this. By default, some cameras are held out."),
    ] = None,
    steps: Steps = None,
    minutes: Minutes = math.inf,
    resume: Resume = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace --out if it exists.")] = False,
    skip_bad: SkipBadOption = False,
    seed: Seed = 0,
    threads: ThreadsOption = 1,
    workers: Annotated[
        int, typer.Option(min=0, help="Processes that load pictures. A GPU needs several.")
    ] = 0,
    device: DeviceOption = Device.AUTO,
    pretrained: Pretrained = True,
) -> None:
    model = str(context.info_name)
    out = writable(out or Path(f"{model}.onnx"))
    if out.exists() and not (resume or overwrite):  # it may be in service
        raise DetectorError(f"--out {out}: it exists; give another name, --resume or --overwrite")
    with needs_extra("train"):
        from detectors.runtime.finder import model_path
        from detectors.training.detector import train_detector
        from detectors.training.presets import preset_named
    source = model_path(start) if start else None
    run = Run(out, steps, minutes * 60, seed, threads, device, source, pretrained, resume)
    recipe = preset_named(model, preset, fine_tuning=bool(start))
    _show_progress()
    with writing():
        train_detector(data, recipe, run, changes or (), validation or (), workers, skip_bad)


def _show_progress() -> None:
    log = logging.getLogger("detectors.training")
    log.handlers = [logging.StreamHandler()]
    log.setLevel(logging.INFO)


@command.command()
def thresholds(
    model: Annotated[Path, typer.Argument(help="The reader's ONNX file. It is rewritten.")],
    folders: Annotated[
        list[Path], typer.Argument(help="Crops in folders named open, closed, intermediate or no-switch.")
    ],
    form: FormatOption = Format.TABLE,
) -> None:
    """Set a reader's thresholds on half of the groups of labelled crops. The weights do not change."""
    with needs_extra("train"):
        from detectors.training.calibration import calibrate
    with writing():
        row = asdict(calibrate(model, folders))
    show([row], list(row), form)
