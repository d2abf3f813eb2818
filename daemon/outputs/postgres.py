"""Keeps a copy of the history in PostgreSQL."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from daemon.config.links import Database
from daemon.outputs.output import Deliver, DeliveryError, Output
from storage import history, writing
from storage.database import describe, migrate, open_postgres
from storage.errors import StorageError
from storage.journal import Journal
from storage.records import Event, State


@contextmanager
def database(settings: Database) -> Iterator[Engine]:
    engine = open_postgres(settings.url.get_secret_value(), *settings.login(settings.url))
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

    @contextmanager
    def connect(self) -> Iterator[Deliver]:
        with database(self._settings) as engine:
            migrate(engine)
            self._rewind_if_replaced(engine)

            def deliver(events: Sequence[Event], states: Sequence[State]) -> None:
                if events or states:
                    with engine.begin() as connection:
                        writing.store(connection, events)
                        writing.refresh(connection, self.journal.site, states)

            yield deliver

    def _rewind_if_replaced(self, engine: Engine) -> None:
        """A database that lacks the last event it acknowledged is new or restored, and gets all again."""
        cursor = self.journal.cursor(self.name)
        with engine.connect() as connection:
            for _, event in self.journal.after(cursor - 1, 1) if cursor else ():
                if not history.has_event(connection, event["epoch"], event["seq"]):
                    self.journal.acknowledge(self.name, 0)
