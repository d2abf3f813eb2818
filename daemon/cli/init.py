"""`bladewatch init`."""

from pathlib import Path
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption
from daemon.errors import InputError

FIRST = Path(__file__).parents[1] / "config" / "first.toml"


def command(
    site: Annotated[str, typer.Argument(help="The substation's name.")],
    config: ConfigOption = Path("site.toml"),
    data_dir: Annotated[str, typer.Option(help="Where everything is stored.")] = "data",
) -> None:
    """Write a first, commented file of settings."""
    import tomlkit

    from daemon.config.values import check_name

    document = tomlkit.parse(FIRST.read_text("utf-8"))
    try:
        document.update(site=check_name(site), data_dir=data_dir)
        with config.open("x", encoding="utf-8") as file:
            tomlkit.dump(document, file)
    except ValueError as error:
        raise InputError(f"site: {error}") from None
    except OSError as error:
        raise InputError(f"{config}: {error.strerror}; name a new file with --config") from None
    print(f"wrote {config}")
