"""The tables, as the newest migration leaves them."""

from datetime import UTC, datetime

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    DateTime,
    Dialect,
    Double,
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

    def process_bind_param(self, value: datetime | str | None, dialect: Dialect) -> datetime | str | None:
        return stamp(value) if isinstance(value, datetime) and dialect.name == "sqlite" else value

    def process_result_value(self, value: datetime | str | None, dialect: Dialect) -> datetime | None:
        if isinstance(value, str):
            return datetime.fromisoformat(value)
        return value.astimezone(UTC) if value else None


metadata = MetaData()

events = Table(
    "events",
    metadata,
    # The order of storing. It runs on across epochs, and no clock can disturb it. The centre keeps numbers
    # free for the events of a gap, so that each site's order is the site's own.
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
    Column("arrival", BigInteger),  # of an event that filled a gap: the number that was due when it came
    Index("events_once", "epoch", "seq", "site", unique=True),
    Index("events_by_arrival", "arrival"),  # partial, as the migration makes it
    Index("events_of_kind", "site", "kind", "number"),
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

# One row: the last number given out, where several writers share the database. Its lock orders them.
numbering = Table("numbering", metadata, Column("number", BigInteger, nullable=False))

temperatures = Table(
    "temperatures",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    *(Column(name, Text, nullable=False) for name in ("site", "part", "phase", "camera")),
    *(Column(name, Text) for name in ("switch", "grade")),
    *(Column(name, Time, nullable=False) for name in ("time", "valid_until")),
    *(Column(name, Double) for name in ("max_c", "ambient_c", "over_ambient_k", "over_phases_k")),
    Index("temperatures_once", "site", "part", "time", "phase", unique=True),
)

# The sites that a centre collects. `storage.ledger` explains this table and the next.
sites = Table(
    "sites",
    metadata,
    Column("site", Text, primary_key=True),
    *(Column(name, Text) for name in ("epoch", "digest", "reason")),
    Column("epochs", JSON, nullable=False),
    *(Column(name, Time) for name in ("event_at", "heard_at", "restated_at", "vouched_at", "valid_until")),
)

gaps = Table(
    "gaps",
    metadata,
    *(Column(name, Text, primary_key=True) for name in ("site", "epoch")),
    Column("first_seq", BigInteger, primary_key=True),
    *(Column(name, BigInteger, nullable=False) for name in ("last_seq", "number")),
    Column("standing", Text, nullable=False),
    Column("since", Time),
)

_views = MetaData()

switch_state = Table(
    "switch_state",
    _views,
    *(Column(name, Text) for name in ("site", "switch", "position", "quality", "reason")),
    *(Column(name, Time) for name in ("since", "valid_until")),
    Column("verified", Boolean),
)

site_state = Table(
    "site_state",
    _views,
    Column("site", Text),
    Column("online", Boolean),
    Column("reason", Text),
    *(Column(name, Time) for name in ("heard_at", "valid_until")),
    *(Column(name, BigInteger) for name in ("missing_events", "lost_events")),
)
