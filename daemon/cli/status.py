"""`bladewatch status`."""

from daemon.cli import alarms
from daemon.cli.api import call
from daemon.cli.options import ConfigOption, FormatOption
from daemon.cli.output import Format, show

TABLES = {
    "switches": ("switch", "position", "quality", "reason", "since", "verified"),
    "cameras": ("camera", "frame_age_s", "trouble", "detail"),
    "alarms": alarms.COLUMNS,
}


def command(config: ConfigOption, form: FormatOption = Format.TABLE) -> None:
    """Show the running daemon's switches, cameras and alarms."""
    yard = call(config, "overview")
    if form == Format.JSON:
        show([yard], (), form)
        return
    print(yard["site"], "at", yard["time"])
    for name, columns in TABLES.items():
        print()
        if yard[name]:
            show(yard[name], columns, form)
        else:
            print(f"no {name}")
