"""Opens SQLite and PostgreSQL, and brings their schema up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pydantic_core
from sqlalchemy import URL, Connection, Engine, create_engine, event, func, inspect, make_url, select, text
from sqlalchemy.exc import DBAPIError

from storage.errors import StorageError

MIGRATIONS = Path(__file__).with_name("migrations")
REVISIONS = sorted(file.name[:4] for file in MIGRATIONS.glob("versions/[0-9]*.py"))
LOCK_WAIT_S = 0.2  # short, because an alarm waits this long when another program holds the lock
NETWORK_WAIT_S = 10
MIGRATION_LOCK = 0xB1ADE


def to_json(value: object) -> str:
    return pydantic_core.to_json(value, inf_nan_mode="null").decode()


JSON_CODING: dict[str, Any] = {"json_serializer": to_json, "json_deserializer": pydantic_core.from_json}


def open_sqlite(path: Path, *, read_only: bool = False) -> Engine:
    uri = f"{path.absolute().as_uri()}?mode={'ro' if read_only else 'rwc'}"

    def connect() -> sqlite3.Connection:
        timeout = 5 if read_only else LOCK_WAIT_S
        connection = sqlite3.connect(uri, timeout, isolation_level=None, check_same_thread=False, uri=True)
        if not read_only:
            connection.execute("PRAGMA journal_mode=WAL")
            connection.execute("PRAGMA synchronous=FULL")
        return connection

    engine = create_engine(URL.create("sqlite", database=str(path)), creator=connect, **JSON_CODING)
    # Python's own transaction handling leaves reads and schema changes outside the transaction.
    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql("BEGIN"))
    return engine


def open_postgres(url: str, username: str | None = None, password: str | None = None) -> Engine:
    address = make_url(url).set("postgresql+psycopg", username, password)
    timeouts = {
        "connect_timeout": NETWORK_WAIT_S,
        "keepalives_idle": NETWORK_WAIT_S,
        "tcp_user_timeout": 3000 * NETWORK_WAIT_S,
    }
    return create_engine(
        address, connect_args=timeouts, hide_parameters=True, pool_pre_ping=True, **JSON_CODING
    )


@contextmanager
def reading(source: Path | Engine) -> Iterator[Connection]:
    """A history, for a command. It never changes it."""
    engine = open_sqlite(source, read_only=True) if isinstance(source, Path) else source
    name, mend = (
        (source, "the file and its permissions") if isinstance(source, Path) else ("database", "its url")
    )
    try:
        with engine.connect() as connection:
            if revision(connection) not in REVISIONS:
                raise StorageError(f"{name}: it holds no history yet; start the daemon once")
            yield connection
    except DBAPIError as error:
        raise StorageError(f"{name}: {describe(error)}; check {mend}") from None
    finally:
        engine.dispose()


def revision(connection: Connection) -> str | None:
    """The schema's version; None for an empty database."""
    if not inspect(connection).has_table("bladewatch_version"):
        return None
    found: str | None = connection.scalar(text("SELECT version_num FROM bladewatch_version"))
    if found is not None and found not in REVISIONS:
        raise StorageError(
            f"{connection.engine.url.database}: written by a later release of Bladewatch (schema {found}); "
            "install that release, or restore a backup"
        )
    return found


def migrate(engine: Engine) -> None:
    with engine.begin() as connection:
        if revision(connection) == REVISIONS[-1]:
            return
        from alembic import command, config  # slow to import, and seldom needed

        if connection.dialect.name == "postgresql":  # sites that share a database may start together
            connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
        settings = config.Config(attributes={"connection": connection})
        settings.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(settings, "head")


def is_damage(error: Exception) -> bool:
    code = getattr(getattr(error, "orig", None), "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def describe(error: Exception) -> str:
    """The driver's own words in one line, without the statement."""
    return str(error.orig if isinstance(error, DBAPIError) else error).partition("\n")[0]
