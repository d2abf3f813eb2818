"""Tries what the settings name: files, cameras, the broker and the database."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from uuid import uuid4

from daemon.config.links import Database, Mqtt
from daemon.config.loading import Config
from daemon.config.plan import CameraPlan, plan_cameras
from daemon.errors import InputError
from detectors.errors import DetectorError

AT_ONCE = 16


def check_files(config: Config) -> None:
    """Raises if a model or a certificate cannot be used."""
    settings = config.settings
    if settings.detector.reader:
        from detectors.runtime.reader import Reader

        try:
            Reader(settings.detector.reader)
        except DetectorError as error:
            raise config.error(("detector", "reader"), str(error)) from None
    if settings.mqtt and (settings.mqtt.ca_file or settings.mqtt.cert_file):
        from daemon.outputs.session import tls_context

        try:
            tls_context(settings.mqtt)
        except OSError as error:
            mend = "ca_file, cert_file and key_file must be readable PEM files, the key without a passphrase"
            raise config.error(["mqtt"], f"{error.strerror}; {mend}") from None


def check_recordings(config: Config) -> None:
    for name, camera in config.settings.cameras.items():
        if isinstance(camera.url, Path) and not camera.url.exists():
            mend = "give a path from the config's folder, or an rtsp:// or http:// URL"
            raise config.error(("cameras", name, "url"), f"there is no such file or folder; {mend}")


def probe(config: Config) -> Iterator[dict[str, object]]:
    """One row for each camera, broker and database."""
    settings = config.settings
    tries: dict[str, Callable[[], str]] = {
        f"cameras.{name}": partial(_camera, plan) for name, plan in plan_cameras(settings).items()
    }
    if settings.mqtt:
        tries["mqtt"] = partial(_broker, settings.mqtt)
    if settings.database:
        tries["database"] = partial(_database, settings.database)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for key, outcome in zip(tries, pool.map(_outcome, tries.values()), strict=True):
            yield {"key": key, **outcome}


def _outcome(attempt: Callable[[], str]) -> dict[str, object]:
    from daemon.outputs.output import DeliveryError

    try:
        return {"ok": True, "detail": attempt()}
    except (InputError, DeliveryError) as error:
        return {"ok": False, "detail": str(error)}


def _camera(plan: CameraPlan) -> str:
    from daemon.cameras.grabbing import grab

    began = time.monotonic()
    height, width = grab(plan, 1)[0].shape
    return f"{width}x{height}, first picture after {time.monotonic() - began:.1f} s"


def _broker(settings: Mqtt) -> str:
    from daemon.outputs.session import Session

    Session(settings, f"bladewatch-check-{uuid4().hex[:6]}").close()  # the daemon's id would push it off
    return "connected"


def _database(settings: Database) -> str:
    from daemon.outputs.postgres import database
    from storage.database import revision

    with database(settings) as engine, engine.connect() as connection:
        return f"connected, schema {revision(connection) or 'not yet made'}"
