"""`bladewatch thermal`: temperatures, equipment and hot spots in infrared pictures."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli.options import FormatOption
from daemon.cli.output import BadFiles, Format, show
from daemon.errors import InputError
from detectors.errors import DetectorError

if TYPE_CHECKING:
    from daemon.config.thermal import Thermal

COLUMNS = ("file", "max_c", "min_c", "ambient_c", "grade", "equipment", "hot_spots", "note")


def command(
    pictures: Annotated[list[Path], typer.Argument(help="Infrared pictures, or folders of them.")],
    out: Annotated[
        Path | None,
        typer.Option(help="Write annotated pictures and a CSV here. For a folder, by default NAME-report."),
    ] = None,
    ambient_c: Annotated[
        float | None, typer.Option(min=-70, max=70, help="The air's temperature. By default, the file's.")
    ] = None,
    kelvin_per_count: Annotated[float | None, typer.Option(help="The scale of 16-bit pictures.")] = None,
    offset_c: Annotated[float | None, typer.Option(help="Their count 0. By default, -273.15.")] = None,
    black_hot: Annotated[bool, typer.Option("--black-hot", help="In these pictures, dark is hot.")] = False,
    config: Annotated[
        Path | None, typer.Option("--config", "-c", help="A site's file, for --camera.")
    ] = None,
    camera: Annotated[str | None, typer.Option(help="Use this camera's parts, scale and grades.")] = None,
    model: Annotated[Path | None, typer.Option(help="A model file, in place of the shipped one.")] = None,
    min_score: Annotated[float | None, typer.Option(min=0, max=1, help="By default, the model's.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Measure and grade the equipment and the hot spots in infrared pictures."""
    from daemon.thermal.inspection import Inspection
    from daemon.thermal.measuring import scale_of
    from daemon.thermal.rounds import Report, pictures_in
    from detectors.runtime.finder import Finder
    from detectors.thermal.thermograms import load

    thermal = _settings(config, camera, {"kelvin_per_count": kelvin_per_count, "offset_c": offset_c})
    files = list(pictures_in(pictures))
    folder = next((path for path in pictures if path.is_dir()), None)
    out = out or (folder and Path(f"{folder.resolve().name}-report"))
    finder = Finder(model or thermal.model or "infrared") if thermal.detects else None
    report = Report(out) if out else None
    bad = BadFiles()

    def rows() -> Iterator[dict[str, object]]:
        for path, name in files:
            try:
                picture = load(path, scale_of(thermal))
            except DetectorError as error:
                bad.add(error)
                if report:
                    report.add_unread(name, str(error))
                continue
            found = finder.find([picture.heat], min_score)[0] if finder else []
            inspection = Inspection(picture.inverted() if black_hot else picture, found, thermal, ambient_c)
            if report:
                report.add(name, inspection)
            counts = {"equipment": len(inspection.equipment), "hot_spots": len(inspection.hot_spots)}
            yield {"file": str(path), **inspection.facts(), **(counts if form is Format.TABLE else {})}

    show(rows(), COLUMNS, form)
    if report:
        report.close()
        print(f"wrote {report.table} and the annotated pictures", file=sys.stderr)
    bad.report()


def _settings(config: Path | None, camera: str | None, scale: dict[str, float | None]) -> "Thermal":
    from pydantic import ValidationError

    from daemon.config.thermal import Thermal

    given = {key: value for key, value in scale.items() if value is not None}
    try:
        thermal = Thermal.model_validate({"ambient_from_file": True, **given})
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"--{str(first['loc'][0]).replace('_', '-')}: {first['msg']}") from None
    if config is None and camera is None:
        return thermal
    if config is None:
        raise InputError("--camera: give the site's file too, with --config")

    from daemon.config.loading import load, suggest

    cameras = load(config, open_files=False).settings.thermal
    if camera is None or camera not in cameras:
        raise InputError(f"--camera: name a thermal camera of {config}; {suggest(camera or '', cameras)}")
    return cameras[camera].model_copy(update=given)
