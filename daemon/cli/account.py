"""`bladewatch account`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.access.role import Role
from daemon.cli.options import ByOption, ConfigOption, FormatOption
from daemon.cli.output import Format, show
from daemon.errors import InputError

if TYPE_CHECKING:
    from daemon.access.accounts import Accounts

command = typer.Typer(
    help="Say who may use the console and the API. A running daemon takes up each change.",
    no_args_is_help=True,
)

RoleOption = Annotated[
    Role, typer.Option(help="A viewer looks, an operator handles alarms, an engineer commissions.")
]


@command.command()
def add(name: str, config: ConfigOption, role: RoleOption, by: ByOption) -> None:
    """Add a person's account, or set its password and role. It asks for the password, or reads a pipe."""
    with _changing(config, name, "set_account", by, role=role) as accounts:
        if sys.stdin.isatty():
            password = typer.prompt("Password", hide_input=True, confirmation_prompt=True)
        else:
            password = sys.stdin.buffer.readline(1000).decode("utf-8-sig", "replace").rstrip("\r\n")
        accounts.set_account(name, role, password)


@command.command()
def token(name: str, config: ConfigOption, role: RoleOption, by: ByOption) -> None:
    """Print a new token for a program. It is shown only this once, and replaces any of that name."""
    with _changing(config, name, "set_token", by, role=role) as accounts:
        print(accounts.set_token(name, role))


@command.command()
def remove(name: str, config: ConfigOption, by: ByOption) -> None:
    """Remove an account or a token."""
    from daemon.config.loading import suggest

    with _changing(config, name, "remove_account", by) as accounts:
        if name not in accounts.holders():
            raise InputError(f'no account or token "{name}"; {suggest(name, accounts.holders())}')
        accounts.remove(name)


@command.command("list")
def listed(config: ConfigOption, form: FormatOption = Format.TABLE) -> None:
    """Show the accounts and tokens."""
    from daemon.access.accounts import Accounts

    columns = ("name", "kind", "role")
    holders = Accounts(_data_dir(config)).holders().values()
    show(({column: getattr(one, column) for column in columns} for one in holders), columns, form)


def _data_dir(config: Path) -> Path:
    from daemon.config.loading import load

    return load(config, open_files=False, either=True).settings.data_dir


@contextmanager
def _changing(config: Path, name: str, action: str, by: str, **details: object) -> Iterator["Accounts"]:
    from daemon.access.accounts import Accounts
    from storage.changes import record_command

    if not (name.isprintable() and name == name.strip() and 0 < len(name) <= 100):
        raise InputError("a name needs 1 to 100 printable characters, and no space at either end")
    data_dir = _data_dir(config)
    if data_dir.exists() and data_dir.stat().st_uid not in (
        0,
        os.geteuid(),
    ):  # the daemon would be locked out
        raise InputError(f"{data_dir}: it belongs to another user; run this as the daemon's user")
    yield Accounts(data_dir)
    record_command(data_dir, action, by, name=name, **details)
