"""Starts the daemon's parts, runs it until a signal, and stops it."""

import logging
import signal
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from queue import SimpleQueue

from daemon.channels import Channels
from daemon.config.loading import Config, load
from daemon.errors import InputError
from daemon.outputs.metrics import Metrics
from daemon.outputs.mqtt import MqttOutput
from daemon.outputs.output import Output
from daemon.outputs.postgres import PostgresOutput
from daemon.preflight import check_files, listen
from daemon.service.supervisor import Supervisor
from daemon.service.systemd import notify
from storage.evidence import Evidence
from storage.journal import Journal
from storage.presence import Presence

log = logging.getLogger(__name__)

WATCHDOG_S = 1.0
LAST_DELIVERY_S = 3.0
NEED_A_RESTART = ("site", "data_dir", "mqtt", "database", "redis", "iec104", "http")


def run(config: Config) -> None:
    settings = config.settings
    signals: SimpleQueue[int] = SimpleQueue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda number, _: signals.put(number))
    check_files(config)
    presence = Presence(settings.data_dir)
    listener = listen(config)
    journal, metrics = Journal(settings.history_file, settings.site), Metrics()
    evidence = Evidence(settings.data_dir, settings.storage.evidence_mb * 1_000_000)
    outputs = list(_outputs(config, journal, metrics))

    with tempfile.TemporaryDirectory(prefix="bladewatch-") as folder:
        supervisor = Supervisor(journal, outputs, metrics, presence, Channels(Path(folder)), evidence)
        supervisor.configure(config)
        for thread in (journal.thread, evidence.thread, *(output.thread for output in outputs)):
            thread.start()
        try:
            supervisor.step()  # the cameras connect while the web server is imported
            from daemon.web.server import serve

            serve(supervisor, listener)
            log.info("watching %d switches; the console is at %s", len(settings.switches), settings.http.url)
            notify("READY=1")
            _supervise(supervisor, config, signals)
        finally:
            notify("STOPPING=1")
            _stop(supervisor)


def _outputs(config: Config, journal: Journal, metrics: Metrics) -> Iterator[Output]:
    """The libraries of those that are off are not even imported."""
    settings = config.settings
    if settings.mqtt:
        yield MqttOutput(settings.mqtt, journal, metrics.published)
    if settings.database:
        yield PostgresOutput(settings.database, journal)
    if settings.redis:
        from daemon.outputs.redis import RedisOutput

        yield RedisOutput(settings.redis, journal)
    if settings.iec104:
        from daemon.outputs.iec104.outstation import Outstation

        try:
            yield from Outstation(settings.iec104, journal).masters
        except OSError as error:
            raise config.error(
                ("iec104", "listen"), f"{error.strerror}; choose another address or port"
            ) from None


def _supervise(supervisor: Supervisor, config: Config, signals: SimpleQueue[int]) -> None:
    fed_at = 0.0
    while True:
        supervisor.step()
        if time.monotonic() - fed_at >= WATCHDOG_S and supervisor.making_progress():
            fed_at = time.monotonic()
            notify("WATCHDOG=1")
        if not signals.empty():
            if signals.get() != signal.SIGHUP:
                return
            _reload(supervisor, config)


def _reload(supervisor: Supervisor, first: Config) -> None:
    try:
        config = load(first.path)
        check_files(config)
        for key in NEED_A_RESTART:
            if getattr(config.settings, key) != getattr(first.settings, key):
                raise config.error([key], "a reload cannot change this; restart the daemon")
    except InputError as error:
        log.error("the old settings stay in force: %s", error)
        supervisor.desk.config_trouble = str(error)
    else:
        supervisor.configure(config)
        supervisor.desk.config_trouble = False
        log.info("reloaded %s", config.path)


def _stop(supervisor: Supervisor) -> None:
    """What the outputs cannot deliver in time stays in the history for the next start."""
    supervisor.stop()
    supervisor.journal.flush(LAST_DELIVERY_S)
    deadline = time.monotonic() + LAST_DELIVERY_S
    for output in supervisor.outputs:
        output.stop()
    for output in supervisor.outputs:
        output.thread.join(deadline - time.monotonic())
    supervisor.journal.close()
    log.info("stopped")
