"""`bladewatch backup`."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption


def command(folder: Annotated[Path, typer.Argument(help="A new folder.")], config: ConfigOption) -> None:
    """Copy the history, the view references and the lessons, while the daemon runs."""
    from daemon.config.loading import load
    from storage.backup import back_up

    back_up(load(config, open_files=False).settings.history_file, folder)
    print(f"backed up to {folder}")
