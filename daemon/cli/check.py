"""`bladewatch check`."""

import sys
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption, Format, FormatOption, show


def command(
    config: ConfigOption,
    probe: Annotated[
        bool, typer.Option("--probe", help="Also try each camera, broker and database.")
    ] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Check a site's file. Exits with 2 if it is wrong, and with 1 if a probe fails."""
    from daemon import probing
    from daemon.config.loading import load
    from daemon.config.plan import plan_cameras

    loaded = load(config)
    probing.check_files(loaded)
    probing.check_recordings(loaded)
    settings = loaded.settings
    for name in settings.cameras.keys() - plan_cameras(settings).keys():
        print(f"{config}: cameras.{name}: no switch uses it, so it is not watched", file=sys.stderr)
    summary = f"cameras: {len(settings.cameras)}, switches: {len(settings.switches)}"
    rows: list[dict[str, object]] = [{"key": "config", "ok": True, "detail": summary}]
    if probe:
        rows += probing.probe(loaded)
    show(rows, ("key", "ok", "detail"), form)
    raise typer.Exit(0 if all(row["ok"] for row in rows) else 1)
