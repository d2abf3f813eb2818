"""`bladewatch run`."""

from daemon.cli.options import ConfigOption


def command(config: ConfigOption) -> None:
    """Run the daemon. SIGHUP reloads the settings, and SIGTERM stops it."""
    from daemon.config.loading import load
    from daemon.logs import start_log
    from daemon.service.processes import start_fork_server

    loaded = load(config)
    start_log()
    start_fork_server()

    from daemon.service.main import run

    run(loaded)
