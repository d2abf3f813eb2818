"""Events, states, alarms, the outputs' cursors, and the views for the control centre."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    sqlite = op.get_bind().dialect.name == "sqlite"
    _tables(sa.Text() if sqlite else sa.DateTime(timezone=True))
    _views(sqlite)


def _tables(time: sa.Text | sa.DateTime) -> None:
    op.create_table(
        "events",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("id", "site", "epoch")),
        sa.Column("seq", sa.BigInteger, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("time", time, nullable=False),
        *(sa.Column(name, sa.Text) for name in ("switch", "position", "quality")),
        sa.Column("payload", sa.JSON, nullable=False),
    )
    op.create_index("events_once", "events", ["epoch", "seq"], unique=True)
    op.create_index("events_by_time", "events", ["time"])
    op.create_index("events_of_switch", "events", ["site", "switch", "number"])
    op.create_index("events_of_switch_by_time", "events", ["site", "switch", "time", "number"])
    op.create_table(
        "states",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("site", "switch")),
        sa.Column("position", sa.Text),
        sa.Column("quality", sa.Text, nullable=False),
        sa.Column("reason", sa.Text),
        *(sa.Column(name, time) for name in ("since", "valid_until", "last_seen_at")),
        sa.Column("verified", sa.Boolean, nullable=False),
        sa.Column("as_of", time, nullable=False),
    )
    op.create_table(
        "alarms",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("site", "alarm", "subject")),
        sa.Column("priority", sa.Text, nullable=False),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("active", "acknowledged")),
        sa.Column("raised_at", time, nullable=False),
        sa.Column("detail", sa.Text),
        sa.Column("shelved_until", time),
    )
    op.create_table(
        "cursors",
        sa.Column("output", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, nullable=False),
    )
    op.create_table("closed_epochs", sa.Column("epoch", sa.Text, primary_key=True))


def _views(sqlite: bool) -> None:
    if sqlite:
        now = "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"
        seconds = "round((julianday(until) - julianday(since)) * 86400, 3)"
        text = time = flag = "json_extract(payload, '$.{}')"
    else:
        now = "now()"
        seconds = "CAST(extract(epoch FROM until - since) AS double precision)"
        text = "payload ->> '{}'"
        time, flag = f"CAST({text} AS timestamptz)", f"CAST({text} AS boolean)"
    lapsed = f"quality <> 'invalid' AND valid_until < {now}"
    op.execute(f"""
        CREATE VIEW switch_state AS
        SELECT site, switch, position,
               CASE WHEN {lapsed} THEN 'invalid' ELSE quality END AS quality,
               CASE WHEN {lapsed} THEN 'daemon_down' ELSE reason END AS reason,
               since, valid_until, verified
        FROM states""")
    op.execute(f"""
        CREATE VIEW switch_changes AS
        SELECT number, id, site, switch, time, position, {text.format("previous")} AS previous, quality,
               {time.format("started_at")} AS started_at,
               {time.format("confirmed_at")} AS confirmed_at,
               {flag.format("while_unobserved")} AS while_unobserved
        FROM events WHERE kind = 'position'""")
    op.execute(f"""
        CREATE VIEW switch_spans AS
        SELECT site, switch, position, quality, since, until,
               CASE WHEN until > since THEN {seconds} ELSE 0 END AS seconds
        FROM (SELECT e.site, e.switch, e.position, e.quality, e.time AS since,
                     coalesce(lead(e.time) OVER (PARTITION BY e.site, e.switch ORDER BY e.number), s.as_of)
                         AS until
              FROM events e JOIN states s ON s.site = e.site AND s.switch = e.switch) AS spans""")
    op.execute("""
        CREATE VIEW switch_time_in_state AS
        SELECT site, switch, position, quality, sum(seconds) AS seconds
        FROM switch_spans GROUP BY site, switch, position, quality""")
