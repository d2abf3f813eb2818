"""Starts the centre's parts, and runs it until a signal."""

import gc
import logging
import signal
import threading
from contextlib import ExitStack, closing

from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from daemon.centre.collector import Collector
from daemon.centre.station import CentreStation
from daemon.config.centre import CentreSettings
from daemon.config.loading import Config
from daemon.outputs.keeper import Keeper
from daemon.outputs.postgres import open_database
from daemon.preflight import check_files, listen
from daemon.service.systemd import notify
from daemon.web.server import start
from storage import fleet
from storage.database import describe, migrate, open_sqlite
from storage.errors import StorageError
from storage.presence import Presence

log = logging.getLogger(__name__)

WATCHDOG_S = 1.0
LAST_BATCH_S = 3.0
YOUNG_OBJECTS = 100_000  # more than a batch holds, which is then freed without a search for cycles


def run(config: Config) -> None:
    settings = config.settings
    assert isinstance(settings, CentreSettings)
    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    check_files(config)
    listener = listen(config)
    with ExitStack() as stack:
        if not settings.database:
            stack.enter_context(closing(Presence(settings.data_dir)))
            _prepare_file(config)
        collector = Collector(settings, _engine(settings, read_only=False))
        keepers: list[Keeper] = [collector]
        if settings.redis:
            from daemon.centre.mirroring import Mirroring

            keepers.append(Mirroring(settings.redis, settings.centre, _engine(settings), collector))
        station = CentreStation(settings, _engine(settings), collector, keepers)
        gc.set_threshold(YOUNG_OBJECTS)
        for keeper in keepers:
            keeper.thread.start()
        start(station, listener)
        log.info("collecting; the console is at %s", settings.http.url)
        notify("READY=1")
        while not stopping.wait(WATCHDOG_S):
            if station.health().status != "stuck":
                notify("WATCHDOG=1")
        notify("STOPPING=1")
        collector.stop()
        collector.thread.join(LAST_BATCH_S)
    log.info("stopped")


def _engine(settings: CentreSettings, *, read_only: bool = True) -> Engine:
    """Each part has connections of its own, so that no reader can keep the collector waiting for one."""
    if settings.database:
        return open_database(settings.database)
    return open_sqlite(settings.history_file, read_only=read_only)


def _prepare_file(config: Config) -> None:
    path = config.settings.history_file
    try:
        migrate(engine := open_sqlite(path))
        with engine.connect() as connection:
            if fleet.is_a_sites_own(connection):
                raise config.error(
                    ["data_dir"], "it holds a site's own history; give the centre another folder"
                )
    except SQLAlchemyError as error:
        raise StorageError(f"{path}: {describe(error)}; check the file, or move it away") from None
