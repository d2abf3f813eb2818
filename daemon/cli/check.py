"""`bladewatch check`."""

import sys
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption, FormatOption
from daemon.cli.output import Format, show
from daemon.errors import InputError


def command(
    config: ConfigOption,
    probe: Annotated[
        bool, typer.Option("--probe", help="Also try each camera, broker and database.")
    ] = False,
    settings_only: Annotated[
        bool, typer.Option("--settings-only", help="Do not open the passwords and other files that it names.")
    ] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Check a site's file, or the centre's. Exits with 2 if it is wrong, and with 1 if a probe fails."""
    from daemon import preflight, probing
    from daemon.config.centre import IN_EFFECT
    from daemon.config.loading import load

    if probe and settings_only:
        raise InputError("--probe needs the passwords; leave out --settings-only")
    loaded = load(config, open_files=not settings_only, either=True)
    if not settings_only:
        preflight.check_files(loaded)
        preflight.check_recordings(loaded)
    settings = loaded.settings
    summary = f"cameras: {len(settings.cameras)}, switches: {len(settings.switches)}"
    if not settings.site:
        summary = "a centre's file, since it names no site"
        for key in sorted(settings.model_fields_set - {*IN_EFFECT}):
            print(f"{config}: {key}: it has no effect at the centre", file=sys.stderr)
    rows: list[dict[str, object]] = [{"key": "config", "ok": True, "detail": summary}]
    if probe:
        rows += probing.probe(loaded)
    show(rows, ("key", "ok", "detail", *(["advice"] if probe else [])), form)
    raise typer.Exit(0 if all(row["ok"] for row in rows) else 1)
