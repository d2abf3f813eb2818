from dataclasses import replace

import psycopg

from daemon.config.links import Database
from daemon.outputs.postgres import PostgresOutput
from storage import history, writing
from storage.records import Temperature
from tests.support.fleet import Outpost, table
from tests.support.history import noon
from tests.support.subscriber import Subscriber
from tests.support.waiting import wait_for


def measured(second, phase="A"):
    return Temperature(
        "jaw", phase, "ir1", "021", noon(second), 40.5, None, None, 1.5, "normal", noon(second + 30)
    )


def test_the_current_ones_are_retained_and_a_point_that_is_gone_is_cleared(tmp_path, broker):
    with Subscriber(broker.port) as subscriber, Outpost(tmp_path, "yard", broker.url) as site:
        site.journal.record_temperatures([measured(0), measured(0, "B")], [])
        wait_for(lambda: subscriber.latest("/temperature/jaw/B").get("max_c") == 40.5)
        site.journal.record_temperatures([replace(measured(1), max_c=None)], [])
        wait_for(lambda: subscriber.latest("/temperature/jaw/A")["max_c"] is None)
        assert subscriber.latest("/temperature/jaw/B") == {}


def test_the_kept_ones_are_bounded_and_copied_to_postgresql_across_a_restart(tmp_path, postgres, monkeypatch):
    def copied():
        with psycopg.connect(url) as connection:
            return [row[0] for row in connection.execute("SELECT time FROM temperatures ORDER BY number")]

    monkeypatch.setattr(writing, "MAX_TEMPERATURES", 3)
    url = postgres.new_database()
    for first in (0, 2):
        with Outpost(tmp_path, "yard") as site:
            output = site.run(PostgresOutput(table(Database, url=url), site.journal))
            wait_for(lambda output=output: output.delivering)
            site.journal.record_temperatures(kept := [measured(first), measured(first + 1)], kept)
            wait_for(lambda first=first: copied() == [noon(second) for second in range(first + 2)])
    with Outpost(tmp_path, "yard") as site, site.journal.reading() as connection:
        assert list(history.find_temperatures(connection, "yard")) == [measured(n) for n in (1, 2, 3)]
