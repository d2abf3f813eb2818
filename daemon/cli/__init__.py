"""The `bladewatch` command.

Each module here that has a `command` is a subcommand. It imports its heavy parts only when it runs.
"""

import sys
from importlib import import_module
from pkgutil import iter_modules

import typer

from daemon.errors import InputError
from detectors.errors import DetectorError
from storage.errors import StorageError

app = typer.Typer(
    help="Reads the position of substation isolation switches from cameras.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _name in (module.name for module in iter_modules(__path__)):
    _command = getattr(import_module(f"daemon.cli.{_name}"), "command", None)
    if isinstance(_command, typer.Typer):
        app.add_typer(_command, name=_name)
    elif _command:
        app.command(_name)(_command)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    try:
        app()
    except (InputError, DetectorError, StorageError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
