"""`bladewatch view`."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import ByOption, ConfigOption


def command(
    camera: str,
    config: ConfigOption,
    by: ByOption,
    preset: Annotated[
        str | None, typer.Option(help="On a pan-tilt camera, the view that is showing.")
    ] = None,
    picture: Annotated[Path | None, typer.Option(help="A whole frame to use instead of the camera.")] = None,
) -> None:
    """Accept what a camera shows now as its view. First make sure that the regions lie on their poles."""
    from daemon.commissioning import accept_view
    from daemon.config.loading import load
    from storage.changes import record_command

    loaded = load(config, open_files=picture is None)
    accept_view(loaded, camera, preset, picture)
    record_command(loaded.settings.data_dir, "accept_view", by, camera=camera, preset=preset)
    print(f'camera "{camera}" has a new reference; a running daemon takes it up by itself')
