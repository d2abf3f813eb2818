"""Temperatures, and what the centre knows of each site's sequence and heartbeat."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    sqlite = op.get_bind().dialect.name == "sqlite"
    _tables(sa.Text() if sqlite else sa.DateTime(timezone=True))
    _views(sqlite)


def _tables(time: sa.Text | sa.DateTime) -> None:
    op.add_column("events", sa.Column("arrival", sa.BigInteger))
    late = sa.text("arrival IS NOT NULL")
    op.create_index("events_by_arrival", "events", ["arrival"], sqlite_where=late, postgresql_where=late)
    op.create_index("events_of_kind", "events", ["site", "kind", "number"])
    op.drop_index("events_once", "events")
    op.create_index("events_once", "events", ["epoch", "seq", "site"], unique=True)
    op.create_table("numbering", sa.Column("number", sa.BigInteger, nullable=False))
    op.execute("INSERT INTO numbering VALUES (0)")
    op.create_table(
        "temperatures",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("site", "part", "phase", "camera")),
        *(sa.Column(name, sa.Text) for name in ("switch", "grade")),
        *(sa.Column(name, time, nullable=False) for name in ("time", "valid_until")),
        *(sa.Column(name, sa.Double) for name in ("max_c", "ambient_c", "over_ambient_k", "over_phases_k")),
    )
    op.create_index("temperatures_once", "temperatures", ["site", "part", "time", "phase"], unique=True)
    op.create_table(
        "sites",
        sa.Column("site", sa.Text, primary_key=True),
        *(sa.Column(name, sa.Text) for name in ("epoch", "digest", "reason")),
        sa.Column("epochs", sa.JSON, nullable=False),
        *(
            sa.Column(name, time)
            for name in ("event_at", "heard_at", "restated_at", "vouched_at", "valid_until")
        ),
    )
    op.create_table(
        "gaps",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("site", "epoch")),
        sa.Column("first_seq", sa.BigInteger, primary_key=True),
        *(sa.Column(name, sa.BigInteger, nullable=False) for name in ("last_seq", "number")),
        sa.Column("standing", sa.Text, nullable=False),
        sa.Column("since", time),
    )


def _views(sqlite: bool) -> None:
    if sqlite:
        now = "strftime('%Y-%m-%dT%H:%M:%fZ', 'now')"
        seconds = "round((julianday(until) - julianday(since)) * 86400, 3)"
    else:
        now = "now()"
        seconds = "CAST(extract(epoch FROM until - since) AS double precision)"

    def view(name: str, query: str) -> None:
        """Grants on a view, and the users' own views over it, stay."""
        if sqlite:
            op.execute(f"DROP VIEW IF EXISTS {name}")
        op.execute(f"CREATE {'' if sqlite else 'OR REPLACE'} VIEW {name} AS {query}")

    silence = f"coalesce(c.reason, CASE WHEN c.valid_until >= {now} THEN NULL ELSE 'site_silent' END)"
    view(
        "switch_state",
        f"""
        SELECT site, switch, position, CASE WHEN lapse IS NULL THEN quality ELSE 'invalid' END AS quality,
               coalesce(lapse, reason) AS reason, since, valid_until, verified
        FROM (SELECT s.site, s.switch, s.position, s.quality, s.reason, s.since, s.verified,
                     CASE WHEN c.site IS NULL THEN s.valid_until ELSE c.valid_until END AS valid_until,
                     CASE WHEN s.reason = 'stopped' THEN NULL
                          WHEN c.site IS NOT NULL THEN {silence}
                          WHEN s.quality <> 'invalid' AND s.valid_until < {now} THEN 'daemon_down'
                     END AS lapse
              FROM states s LEFT JOIN sites c ON c.site = s.site) AS lapsing""",
    )
    view(
        "switch_spans",
        f"""
        SELECT site, switch, position, quality, since, until,
               CASE WHEN until > since THEN {seconds} ELSE 0 END AS seconds
        FROM (SELECT e.site, e.switch, e.position, e.quality, e.time AS since,
                     coalesce(lead(e.time) OVER (PARTITION BY e.site, e.switch ORDER BY e.number),
                              CASE WHEN c.vouched_at > s.as_of THEN c.vouched_at ELSE s.as_of END) AS until
              FROM events e JOIN states s ON s.site = e.site AND s.switch = e.switch
                   LEFT JOIN sites c ON c.site = e.site) AS spans""",
    )
    counted = """(SELECT CAST(coalesce(sum(last_seq - first_seq + 1), 0) AS bigint) FROM gaps g
                  WHERE g.site = c.site AND g.standing = '{0}') AS {0}_events"""
    view(
        "site_state",
        f"""
        SELECT site, ({silence}) IS NULL AS online, {silence} AS reason, heard_at, valid_until,
               {counted.format("missing")}, {counted.format("lost")}
        FROM sites c""",
    )
