"""Tries the cameras, the broker and the databases that the settings name."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from uuid import uuid4

from daemon.config.links import Database, Mqtt, Redis
from daemon.config.loading import Config
from daemon.config.plan import CameraPlan, plan_cameras
from daemon.config.settings import Settings
from daemon.errors import InputError

AT_ONCE = 16

Found = str | dict[str, str]  # a detail, or that with advice


def probe(config: Config) -> Iterator[dict[str, object]]:
    """One row for each camera, broker and database."""
    settings = config.settings
    tries: dict[str, Callable[[], Found]] = {
        f"cameras.{name}": partial(_camera, plan) for name, plan in plan_cameras(settings).items()
    }
    tries |= {f"cameras.{name}": partial(_thermal_camera, name, settings) for name in settings.thermal}
    if settings.mqtt:
        tries["mqtt"] = partial(_broker, settings.mqtt)
    if settings.database:
        tries["database"] = partial(_database, settings.database)
    if settings.redis:
        tries["redis"] = partial(_redis, settings.redis)
    with ThreadPoolExecutor(AT_ONCE) as pool:
        for key, outcome in zip(tries, pool.map(_outcome, tries.values()), strict=True):
            yield {"key": key, **outcome}


def _outcome(attempt: Callable[[], Found]) -> dict[str, object]:
    from daemon.outputs.keeper import DeliveryError

    try:
        found = attempt()
    except (InputError, DeliveryError) as error:
        return {"ok": False, "detail": str(error)}
    return {"ok": True, **({"detail": found} if isinstance(found, str) else found)}


def _camera(plan: CameraPlan) -> Found:
    from daemon.cameras.advice import inspect

    found = inspect(plan)
    return {"detail": str(found), "advice": "; ".join(found.advice(plan.max_blind_s))}


def _thermal_camera(name: str, settings: Settings) -> str:
    from daemon.cameras.grabbing import grab

    [picture] = grab(CameraPlan(name, settings.cameras[name], (), 0, settings.data_dir), 1)
    return f"{picture.shape[1]}x{picture.shape[0]}"


def _broker(settings: Mqtt) -> str:
    from daemon.outputs.session import Session

    Session(settings, f"bladewatch-check-{uuid4().hex[:6]}").close()  # the daemon's id would push it off
    return "connected"


def _database(settings: Database) -> str:
    from daemon.outputs.postgres import in_use, open_database
    from storage.database import revision

    with in_use(open_database(settings)) as engine, engine.connect() as connection:
        return f"connected, schema {revision(connection) or 'not yet made'}"


def _redis(settings: Redis) -> str:
    from daemon.outputs.mirror import connected

    with connected(settings) as client:
        client.ping()
    return "connected"
