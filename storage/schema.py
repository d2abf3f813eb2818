"""The tables, as the newest migration leaves them."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Index,
    Integer,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)
from sqlalchemy.types import TypeEngine

from storage.records import stamp


class Time(TypeDecorator[datetime]):
    """`timestamptz` in PostgreSQL. In SQLite, the RFC 3339 text of the payloads, which sorts by time."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def load_dialect_impl(self, dialect: Dialect) -> TypeEngine[str] | TypeEngine[datetime]:
        return Text() if dialect.name == "sqlite" else DateTime(timezone=True)

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | str | None:
        return stamp(value) if value and dialect.name == "sqlite" else value

    def process_result_value(self, value: datetime | str | None, dialect: Dialect) -> datetime | None:
        if isinstance(value, str):
            return datetime.fromisoformat(value)
        return value.astimezone(UTC) if value else None


metadata = MetaData()

events = Table(
    "events",
    metadata,
    # The order of storing. It runs on across epochs, and no clock can disturb it.
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Text, nullable=False),
    Column("site", Text, nullable=False),
    Column("epoch", Text, nullable=False),
    Column("seq", BigInteger, nullable=False),
    Column("kind", Text, nullable=False),
    Column("time", Time, nullable=False),
    Column("switch", Text),
    Column("position", Text),
    Column("quality", Text),
    Column("payload", JSON, nullable=False),
    Index("events_once", "epoch", "seq", unique=True),
    Index("events_by_time", "time"),
    Index("events_of_switch", "site", "switch", "number"),
    Index("events_of_switch_by_time", "site", "switch", "time", "number"),
)

states = Table(
    "states",
    metadata,
    Column("site", Text, primary_key=True),
    Column("switch", Text, primary_key=True),
    Column("position", Text),
    Column("quality", Text, nullable=False),
    Column("reason", Text),
    Column("since", Time),
    Column("valid_until", Time),
    Column("last_seen_at", Time),
    Column("verified", Boolean, nullable=False),
    Column("as_of", Time, nullable=False),
)

alarms = Table(
    "alarms",
    metadata,
    Column("site", Text, primary_key=True),
    Column("alarm", Text, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("priority", Text, nullable=False),
    Column("active", Boolean, nullable=False),
    Column("acknowledged", Boolean, nullable=False),
    Column("raised_at", Time, nullable=False),
    Column("detail", Text),
    Column("shelved_until", Time),
)

# The number of the last event that each output has had acknowledged.
cursors = Table(
    "cursors",
    metadata,
    Column("output", Text, primary_key=True),
    Column("number", BigInteger, nullable=False),
)

# Epochs that must get no further event, because their later numbers may have been used elsewhere.
closed_epochs = Table("closed_epochs", metadata, Column("epoch", Text, primary_key=True))
