"""`bladewatch centre`."""

from daemon.cli.options import ConfigOption


def command(config: ConfigOption) -> None:
    """Collect many sites from MQTT into one history, and serve the fleet's console. SIGTERM stops it."""
    from daemon.config.loading import load_centre
    from daemon.logs import start_log

    loaded = load_centre(config)
    start_log()

    from daemon.centre.main import run

    run(loaded)
