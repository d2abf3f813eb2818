"""`bladewatch replay`."""

from daemon.cli.options import ConfigOption, FormatOption
from daemon.cli.output import Format, show

COLUMNS = (
    "offset_s",
    "confirmed_offset_s",
    "kind",
    "switch",
    "position",
    "quality",
    "reason",
    "alarm",
    "action",
)


def command(config: ConfigOption, form: FormatOption = Format.TABLE) -> None:
    """Run recordings through the pipeline as fast as it can, and print the events. Writes nothing."""
    from daemon.config.loading import load
    from daemon.logs import start_log
    from daemon.preflight import check_recordings
    from daemon.replay import replay

    loaded = load(config, open_files=False)
    check_recordings(loaded)
    start_log()
    show(replay(loaded), COLUMNS, form)
