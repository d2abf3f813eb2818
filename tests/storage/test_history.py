from datetime import UTC, datetime, timedelta

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import text

from storage import history, schema, writing
from storage.database import MIGRATIONS, migrate, open_postgres
from storage.evidence import Evidence
from storage.records import stamp
from tests.support import databases
from tests.support.history import draft, noon

connection = databases.connection


def fill(connection, *drafts):
    events = [one.numbered("yard", "epoch", seq) for seq, one in enumerate(drafts, 1)]
    writing.store(connection, events)
    return events


DAY = (
    draft(0, previous=None),
    draft(100, "open", previous="closed", started_at=noon(97), while_unobserved=False),
    draft(130, "open", "invalid", "quality", reason="camera_lost"),
    draft(150, "open", "good", "quality"),
    draft(160, switch="1号主变"),
)


def test_the_migrations_make_the_schema_that_the_code_expects(connection):
    context = MigrationContext.configure(
        connection, opts={"version_table": "bladewatch_version", "compare_type": False}
    )
    assert compare_metadata(context, schema.metadata) == []


def test_a_postgresql_of_the_first_release_is_upgraded_under_its_users_own_views(postgres):
    engine, settings = open_postgres(postgres.new_database()), Config()
    old = [one.numbered("yard", "epoch", seq) for seq, one in enumerate(DAY, 1)]
    settings.set_main_option("script_location", str(MIGRATIONS))
    with engine.begin() as connection:
        settings.attributes["connection"] = connection
        command.upgrade(settings, "0001")
        row = {
            key: value
            for key, value in writing.event_row(old[0], 0).items()
            if key not in ("number", "arrival")
        }
        writing.add(connection, schema.events, [row])
        connection.execute(text("CREATE VIEW theirs AS SELECT switch, position FROM switch_state"))
    migrate(engine)
    with engine.begin() as connection:
        writing.store(connection, old)
        assert list(history.find_events(connection, "yard")) == old
        assert ("021", "open") in connection.execute(text("SELECT * FROM theirs")).all()
    engine.dispose()


def test_events_come_back_as_they_were_and_a_repeat_changes_nothing(connection):
    events = fill(connection, *DAY)
    writing.store(connection, events[:1])
    assert list(history.find_events(connection, "yard")) == events
    assert history.stored_states(connection, "yard")["021"].position == "open"


@pytest.mark.parametrize(
    ("question", "seqs"),
    [
        ({"switch": "021"}, [1, 2, 3, 4]),
        ({"switch": "021", "last": 2}, [3, 4]),
        ({"kind": "position", "since": noon(100)}, [2, 5]),
        ({"since": noon(100.001), "until": noon(150)}, [3, 4]),
        ({"switch": "' OR 1=1 --"}, []),
    ],
)
def test_filters(connection, question, seqs):
    fill(connection, *DAY)
    assert [event["seq"] for event in history.find_events(connection, "yard", **question)] == seqs


def state_at(connection, seconds, alive_s=1e5):
    state = next(
        s for s in history.states_at(connection, "yard", noon(seconds), noon(alive_s)) if s["switch"] == "021"
    )
    return state["position"], state["quality"], state["reason"]


def test_the_state_at_a_time_tells_of_gaps(connection):
    fill(connection, *DAY)
    assert state_at(connection, -1) == (None, "invalid", "no_record")
    assert state_at(connection, 99.999) == ("closed", "good", None)
    assert state_at(connection, 100) == ("open", "good", None)
    assert state_at(connection, 140) == ("open", "invalid", "camera_lost")
    assert state_at(connection, 200, alive_s=200) == ("open", "good", None)
    assert state_at(connection, 201, alive_s=200) == ("open", "invalid", "daemon_down")


def test_an_event_stamped_by_a_clock_that_stepped_back_is_still_the_later_one(connection):
    fill(connection, draft(0), draft(3000, "open"), draft(-500, "closed"))
    assert state_at(connection, 4000) == ("closed", "good", None)


def test_the_views(connection):
    fill(connection, *DAY)

    def rows(query):
        return [
            tuple(stamp(v) if isinstance(v, datetime) else v for v in row)
            for row in connection.execute(text(query))
        ]

    changes = rows(
        "SELECT position, previous, started_at, while_unobserved FROM switch_changes "
        "WHERE switch = '021' ORDER BY number"
    )
    assert changes == [("closed", None, None, None), ("open", "closed", stamp(noon(97)), False)]
    totals = rows(
        "SELECT position, quality, seconds FROM switch_time_in_state WHERE switch = '021' ORDER BY 1, 2"
    )
    assert totals == [("closed", "good", 100), ("open", "good", 30), ("open", "invalid", 20)]


@pytest.mark.parametrize(("left_s", "quality"), [(60, "good"), (-60, "invalid")])
def test_the_current_state_lapses_when_nobody_renews_it(connection, left_s, quality):
    fill(connection, draft(0, valid_until=datetime.now(UTC) + timedelta(seconds=left_s)))
    assert tuple(connection.execute(text("SELECT position, quality FROM switch_state")).one()) == (
        "closed",
        quality,
    )


def test_the_oldest_evidence_expires_first(tmp_path):
    folders = [Evidence(tmp_path, 2500).new_folder("first")[1]]
    folders[0].mkdir(parents=True)
    evidence = Evidence(tmp_path, 2500)
    folders += [evidence.new_folder(name)[1] for name in ("b", "a", "c")]
    for folder in reversed(folders):
        folder.mkdir(exist_ok=True)
        (folder / "after.jpg").write_bytes(bytes(1000))
    evidence.expire()
    assert [folder.exists() for folder in folders] == [False, False, True, True]
