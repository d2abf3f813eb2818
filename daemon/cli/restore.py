"""`bladewatch restore`."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption


def command(
    folder: Annotated[Path, typer.Argument(help="What `backup` wrote.")], config: ConfigOption
) -> None:
    """Put a backup in place, while the daemon is stopped. What it replaces is set aside."""
    from daemon.config.loading import load
    from storage.backup import restore

    for kept in restore(folder, load(config, open_files=False).settings.history_file):
        print(f"set aside {kept}")
    print(f"restored {folder}")
