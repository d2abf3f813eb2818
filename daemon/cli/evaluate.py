"""`bladewatch evaluate`: measures the reader on labelled crops, or a finder on boxed pictures."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import (
    DeviceOption,
    FormatOption,
    MinScoreOption,
    SkipBadOption,
    ThreadsOption,
    TileOption,
)
from daemon.cli.output import Format, show
from detectors.errors import DetectorError
from detectors.runtime.devices import Device
from detectors.training.guards import needs_extra, writing


class Split(StrEnum):
    TRAIN = "train"
    VAL = "val"
    TEST = "test"
    ALL = "all"


def command(
    data: Annotated[
        list[Path],
        typer.Argument(
            help="Crops in folders named open, closed, intermediate or no-switch; or COCO, VOC or YOLO."
        ),
    ],
    model: Annotated[
        str | None,
        typer.Option(
            metavar="reader|emb-yolo|infrared|PATH", help="By default, the reader or, for boxes, emb-yolo."
        ),
    ] = None,
    groups: Annotated[bool, typer.Option("--groups", help="Crops: add a row for each group.")] = False,
    errors: Annotated[
        Path | None, typer.Option(help="Crops: write a contact sheet of the errors to this PNG.")
    ] = None,
    split: Annotated[
        Split | None, typer.Option(help="Boxes: by default test, or else val, or else all.")
    ] = None,
    positions: Annotated[
        bool, typer.Option("--positions", help="Boxes: score each label's position, and not its type.")
    ] = False,
    charts: Annotated[
        Path | None, typer.Option(help="Boxes: draw the PR curves and the confusion matrix into this folder.")
    ] = None,
    min_score: MinScoreOption = None,
    tile: TileOption = False,
    skip_bad: SkipBadOption = False,
    device: DeviceOption = Device.CPU,
    threads: ThreadsOption = 1,
    form: FormatOption = Format.TABLE,
) -> None:
    """Measure the reader's answers on labelled crops, or precision, recall and mAP on boxed pictures."""
    if not _finds_boxes(model, data[0]):
        if split or positions or charts or tile or skip_bad or min_score is not None:
            raise DetectorError("one of these options is for boxes, not for the reader; see --help")
        from detectors.runtime.reader import Reader
        from detectors.training.evaluation import read_examples, report, write_error_sheet
        from detectors.training.labelled import load_examples

        reader = Reader(Path(model) if model and model != "reader" else None, threads, device)
        results = read_examples(reader, load_examples(data))
        rows = list(report(results, groups))
        show(rows, list(rows[0]), form)
        if errors:
            with writing():
                write_error_sheet(results, errors)
        return

    if groups or errors:
        raise DetectorError("--groups and --errors are for the reader; for boxes, use --charts")
    with needs_extra("train"):
        from detectors.networks.boxes import build
        from detectors.runtime.finder import Finder
        from detectors.training.box_charts import write_charts
        from detectors.training.box_metrics import measure
        from detectors.training.costs import costs
        from detectors.training.datasets import load_dataset
        from detectors.training.splitting import part_to_score
    finder = Finder(model or "emb-yolo", threads, device)
    part, samples = part_to_score(load_dataset(*data, skip_bad=skip_bad).samples, split)
    print(f"{finder.name} on {finder.backend.name}: {len(samples)} pictures ({part})", file=sys.stderr)
    measures = measure(finder, samples, min_score, tile, positions)
    parameters, gflops = costs(
        build(finder.card.network, len(finder.classes), finder.card.settings), finder.size
    )
    rows = measures.rows()
    rows[0] |= {"parameters": parameters, "gflops": round(gflops, 2), "fps": round(measures.fps, 1)}
    show(rows, list(rows[0]), form)
    if charts:
        with writing():
            write_charts(measures, charts)


def _finds_boxes(model: str | None, data: Path) -> bool:
    from detectors.runtime.backends import Model
    from detectors.runtime.finder import model_path
    from detectors.training.datasets import holds_boxes

    if model is None or model == "reader":
        return model is None and holds_boxes(data)
    return (
        "network"
        in Model(model_path(model), 1, "cpu", "not a model; give a file from `bladewatch train`").facts
    )
