"""`bladewatch teach`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from daemon.cli.options import ByOption, ConfigOption, FormatOption
from daemon.cli.output import Format, show
from daemon.errors import InputError


def command(
    switch: str,
    config: ConfigOption,
    by: ByOption,
    position: Annotated[Literal["open", "closed"] | None, typer.Argument(metavar="[open|closed]")] = None,
    picture: Annotated[
        list[Path] | None, typer.Option(help="Whole frames to use instead of the camera.")
    ] = None,
    insist: Annotated[bool, typer.Option("--insist", help="Teach closed although it reads as open.")] = False,
    undo: Annotated[int | None, typer.Option(metavar="NUMBER", help="Take this lesson back.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """State the position that a switch is in now, so that its reading adapts. Then list its lessons."""
    from daemon.commissioning import Teacher
    from daemon.config.loading import load
    from detectors.runtime.reader import Reader
    from storage.changes import record_command

    if (position and undo is not None) or (picture and not position):
        raise InputError("give a position, with or without --picture; or --undo; or neither, for the list")
    loaded = load(config, open_files=bool(position and not picture))
    teacher = Teacher(loaded, switch, Reader(loaded.settings.detector.reader))
    if position:
        teacher.teach(position, picture or (), by, insist)
        record_command(loaded.settings.data_dir, "teach", by, switch=switch, position=position, insist=insist)
    elif undo is not None:
        teacher.undo(undo)
        record_command(loaded.settings.data_dir, "undo_lesson", by, switch=switch, number=undo)
    show(teacher.review(), ("number", "position", "time", "by", "in_use", "objection"), form)
