"""`bladewatch detect`: finds switches, or other equipment, in whole pictures."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from daemon.cli.options import DeviceOption, FormatOption, MinScoreOption, ThreadsOption, TileOption
from daemon.cli.output import BadFiles, Format, show
from detectors.runtime.devices import Device
from detectors.training.guards import writing


def command(
    pictures: Annotated[list[Path], typer.Argument(help="Whole pictures.")],
    model: Annotated[str, typer.Option(metavar="emb-yolo|infrared|PATH")] = "emb-yolo",
    min_score: MinScoreOption = None,
    tile: TileOption = False,
    draw: Annotated[Path | None, typer.Option(help="Write annotated copies into this folder.")] = None,
    device: DeviceOption = Device.AUTO,
    threads: ThreadsOption = 2,
    form: FormatOption = Format.TABLE,
) -> None:
    """Find each switch's poles and their positions, or the equipment in a thermogram."""
    from detectors.runtime.drawing import annotated
    from detectors.runtime.finder import Finder
    from detectors.runtime.fitting import Pixels
    from detectors.runtime.pictures import load_picture

    finder = Finder(model, threads, device)
    if device is Device.AUTO:
        print(f"{finder.name} on {finder.backend.name}", file=sys.stderr)
    if draw:
        with writing():
            draw.mkdir(parents=True, exist_ok=True)
    bad = BadFiles()

    def seen(path: Path) -> Pixels:
        if not finder.card.heat:
            return load_picture(path, finder.card.channels)
        from detectors.thermal import thermograms

        return thermograms.load(path).heat

    def results() -> Iterator[dict[str, Any]]:
        for path, name in zip(pictures, _copy_names(pictures), strict=True):
            with bad.noted():
                [found] = finder.find([seen(path)], min_score, tile)
                if draw:
                    with writing():
                        annotated(load_picture(path, 3), found).save(draw / name, quality=90)
                detections = [
                    {
                        "label": one.label,
                        "score": round(one.score, 4),
                        "box": [round(at, 1) for at in one.box],
                    }
                    for one in found
                ]
                yield {"file": str(path), "detections": detections}

    rows = results()
    if form is Format.TABLE:
        rows = (
            {"file": row["file"], **one} for row in rows for one in row["detections"] or [{"label": "none"}]
        )
    show(rows, ("file", "label", "score", "box"), form)
    bad.report()


def _copy_names(pictures: list[Path]) -> list[str]:
    """No two alike, though two cameras' pictures may be."""
    alike = len({path.stem for path in pictures}) < len(pictures)
    return [f"{path.stem}{f'-{number}' * alike}.boxes.jpg" for number, path in enumerate(pictures, 1)]
