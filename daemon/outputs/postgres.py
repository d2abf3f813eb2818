"""Keeps a copy of the history in PostgreSQL."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from daemon.config.links import Database
from daemon.outputs.keeper import DeliveryError
from daemon.outputs.output import Deliver, Delivery, Output
from storage import history, writing
from storage.database import describe, migrate, open_postgres
from storage.errors import StorageError
from storage.journal import Journal

TEMPERATURES_AT_ONCE = 2000


def open_database(settings: Database) -> Engine:
    return open_postgres(settings.url.get_secret_value(), *settings.login(settings.url))


@contextmanager
def in_use(engine: Engine) -> Iterator[Engine]:
    try:
        yield engine
    except (SQLAlchemyError, StorageError) as error:
        raise DeliveryError(describe(error)) from None
    finally:
        engine.dispose()


class PostgresOutput(Output):
    def __init__(self, settings: Database, journal: Journal) -> None:
        super().__init__("postgresql", journal, from_start=True)
        self._settings = settings
        self._copied = 0  # the local number of the last temperature

    @contextmanager
    def connect(self) -> Iterator[Deliver]:
        with in_use(open_database(self._settings)) as engine:
            migrate(engine)
            self._rewind_if_replaced(engine)
            with engine.connect() as copy, self.journal.reading() as local:
                self._copied = history.temperatures_copied(local, copy, self.journal.site)
            yield partial(self._deliver, engine)

    def _deliver(self, engine: Engine, delivery: Delivery) -> None:
        with self.journal.reading() as local:
            numbered = history.temperatures_after(local, self._copied, TEMPERATURES_AT_ONCE)
        if not (delivery.events or delivery.changed or numbered):
            return
        with engine.begin() as connection:
            writing.store(connection, delivery.events)
            writing.refresh(connection, self.journal.site, delivery.changed)
            writing.store_temperatures(connection, self.journal.site, [one for _, one in numbered])
        self._copied = numbered[-1][0] if numbered else self._copied

    def _rewind_if_replaced(self, engine: Engine) -> None:
        """A database that lacks the last event it acknowledged is new or restored, and gets all again."""
        cursor = self.journal.cursor(self.name)
        with engine.connect() as connection:
            for _, event in self.journal.after(cursor - 1, 1) if cursor else ():
                if not history.has_event(connection, event["epoch"], event["seq"]):
                    self.journal.acknowledge(self.name, 0)
