"""`bladewatch read`: what the reader makes of single crops."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import DeviceOption, FormatOption
from daemon.cli.output import BadFiles, Format, show
from detectors.runtime.devices import Device

ModelOption = Annotated[Path | None, typer.Option(help="A reader's ONNX file, in place of the shipped one.")]


def command(
    pictures: Annotated[list[Path], typer.Argument(help="Pictures of one pole each, cut to its region.")],
    model: ModelOption = None,
    earthing: Annotated[
        bool, typer.Option("--earthing", help='Be as strict on "closed" as on "open".')
    ] = False,
    device: DeviceOption = Device.CPU,
    form: FormatOption = Format.TABLE,
) -> None:
    """Read the position of one pole in each picture."""
    from detectors.runtime.pictures import load_grey
    from detectors.runtime.reader import CLASSES, Reader

    reader = Reader(model, device=device)

    bad = BadFiles()

    def rows() -> Iterator[dict[str, object]]:
        for path in pictures:
            with bad.noted():
                yield row(path)

    def row(path: Path) -> dict[str, object]:
        reading = reader.read_picture(load_grey(path), earthing)
        scores = (
            {"scores": reading.scores}
            if form is Format.JSON
            else {name: f"{score:.3f}" for name, score in reading.scores.items()}
        )
        return {"file": str(path), "position": reading.position, **scores, "travel": round(reading.travel, 2)}

    show(rows(), ("file", "position", *CLASSES, "travel"), form)
    bad.report()
