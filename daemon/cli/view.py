"""`bladewatch view`."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption


def command(
    camera: str,
    config: ConfigOption,
    preset: Annotated[
        str | None, typer.Option(help="On a pan-tilt camera, the view that is showing.")
    ] = None,
    picture: Annotated[Path | None, typer.Option(help="A whole frame to use instead of the camera.")] = None,
) -> None:
    """Accept what a camera shows now as its view. First make sure that the regions lie on their poles."""
    from daemon.commissioning import accept_view
    from daemon.config.loading import load

    accept_view(load(config, open_files=picture is None), camera, preset, picture)
    print(f'camera "{camera}" has a new reference; a running daemon takes it up by itself')
