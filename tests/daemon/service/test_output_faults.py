import signal
import subprocess

import psycopg
import pytest

from daemon.config.loading import load
from daemon.outputs.mqtt import MqttOutput
from daemon.outputs.postgres import PostgresOutput
from storage.journal import Journal
from tests.support.history import draft
from tests.support.link import Link
from tests.support.servers import HOST, Mosquitto, Postgres, certificate
from tests.support.site import Site
from tests.support.subscriber import Subscriber
from tests.support.waiting import wait_for


def operate(site, camera, *looks):
    """Shows each position until the daemon has it."""
    for look in looks:
        camera.look = look
        wait_for(lambda look=look: site.metrics().get(("switch_position", "021", look)))


def test_changes_made_while_the_broker_is_down_outlive_a_kill(site, camera, tmp_path):
    persistent = ("allow_anonymous true", "persistence true", f"persistence_location {tmp_path}/")
    with Mosquitto(tmp_path, *persistent) as broker, Subscriber(broker.port) as subscriber:
        site.write(mqtt={"url": broker.url}).start()
        subscriber.wait_state(quality="good")
        broker.stop()
        operate(site, camera, "open", "closed", "open")
        wait_for(lambda: len(site.rows("history", "--kind", "position")) == 4)
        wait_for(lambda: site.health()["problems"] == [{"alarm": "broker_trouble", "subject": "mqtt"}])
        wait_for(
            lambda: "broker_trouble" in [row["alarm"] for row in site.rows("history", "--kind", "alarm")]
        )
        site.stop(signal.SIGKILL)
        assert site.rows("history", "--at", "now")[0]["position"] == "open"
        wait_for(lambda: site.rows("history", "--at", "now")[0]["reason"] == "daemon_down")
        blind_at = site.rows("history", "--at", "now")[0]["at"]
        broker.start()
        site.start()
        subscriber.wait_event(alarm="broker_trouble", action="cleared")
        subscriber.wait_state(position="open", quality="good")
        events = subscriber.events()
    assert subscriber.positions() == ["closed", "open", "closed", "open"]
    assert [(event["epoch"], event["seq"]) for event in events] == [
        (events[0]["epoch"], n + 1) for n in range(len(events))
    ]
    assert site.rows("history", "--at", blind_at)[0]["reason"] == "daemon_down"


def test_the_retained_state_survives_a_broker_that_forgets_and_the_will_follows_a_kill(site, camera, broker):
    site.write(mqtt={"url": broker.url}).start()
    operate(site, camera, "closed", "open")
    broker.stop()
    broker.start()
    with Subscriber(broker.port) as first:
        first.wait_state(position="open", quality="good")
    with Subscriber(broker.port) as late:
        valid_until = late.wait_state(position="open")["valid_until"]
        assert late.messages[0].retained
        wait_for(lambda: late.latest("/state/021")["valid_until"] > valid_until)
        site.stop(signal.SIGKILL)
        wait_for(lambda: late.latest("/status") == {"online": False})


def test_two_sites_share_a_broker_and_ignore_what_lies_on_it(site, camera, broker, subscriber, tmp_path):
    subscriber.client.publish("bladewatch/yard/command", '{"switch": "021", "position": "open"}', 1, True)
    with Site(tmp_path / "other") as other:
        other.watch(camera.url).write(site="other", mqtt={"url": broker.url}).start()
        site.start()
        for name in ("yard", "other"):
            subscriber.wait_event(site=name, kind="position", position="closed")
        camera.look = "open"
        for name in ("yard", "other"):
            subscriber.wait_event(site=name, kind="position", position="open")
        assert site.log.count("mqtt: connected") == other.log.count("mqtt: connected") == 1


@pytest.fixture
def deliver(site):
    """Runs one output on a journal of its own."""
    started = []

    def deliver(make):
        site.data.mkdir()
        journal = Journal(site.data / "history.db", "yard")
        started.append(output := make(load(site.config).settings, journal))
        journal.thread.start()
        output.thread.start()
        return output

    yield deliver
    for output in started:
        output.stop()
        output.thread.join()
        output.journal.close()


def to_mqtt(settings, journal):
    return MqttOutput(settings.mqtt, journal, lambda event: None)


def test_a_link_that_drops_before_the_acknowledgements_loses_none_of_500(site, broker, subscriber, deliver):
    with Link(broker.port) as link:
        site.write(mqtt={"url": f"mqtt://{HOST}:{link.port}"})
        output = deliver(to_mqtt)
        wait_for(lambda: output.delivering)
        link.backward = False
        output.journal.record(drafts := [draft(second) for second in range(500)])
        wait_for(subscriber.events)
        assert output.journal.backlog("mqtt") == 500
        link.mend()
        wait_for(lambda: len(subscriber.events()) == 500 and output.journal.backlog("mqtt") == 0)
    assert [event["id"] for event in subscriber.events()] == [one.id for one in drafts]
    assert sum("/event/" in message.topic for message in subscriber.messages) > 500


@pytest.mark.parametrize(
    ("password", "ca_file", "trouble"),
    [
        ("right", "broker.pem", None),
        ("wrong", "broker.pem", "Not authorized"),
        ("right", "other.pem", "CERTIFICATE"),
    ],
)
def test_tls_and_a_password(site, deliver, password, ca_file, trouble):
    folder = site.folder
    for name in ("broker", "other"):
        certificate(folder, name)
    subprocess.run(["mosquitto_passwd", "-c", "-b", folder / "accounts", "yard", "right"], check=True)
    (folder / "password").write_text(password)
    files = (
        f"certfile {folder}/broker.pem",
        f"keyfile {folder}/broker.key",
        f"password_file {folder}/accounts",
    )
    with Mosquitto(folder, *files) as broker:
        login = {"username": "yard", "password_file": "password"}
        site.write(mqtt={"url": f"mqtts://{HOST}:{broker.port}", "ca_file": ca_file, **login})
        output = deliver(to_mqtt)
        output.journal.record([draft(0)])
        output.journal.flush(10)
        wait_for(lambda: output.trouble or output.journal.backlog("mqtt") == 0)
        assert trouble in output.trouble[1] if trouble else output.delivering


def stored(url):
    with psycopg.connect(url) as connection:
        return [row[0] for row in connection.execute("SELECT seq FROM events ORDER BY number")]


def test_alarms_go_out_while_postgresql_is_down_and_it_catches_up(site, camera, subscriber):
    with Postgres() as postgres:
        site.write(database={"url": (url := postgres.new_database())}).start()
        subscriber.wait_state(quality="good")
        postgres.stop()
        camera.look = "open"
        subscriber.wait_state(position="open")
        subscriber.wait_event(alarm="database_trouble", action="raised")
        postgres.start()
        last = subscriber.wait_event(alarm="database_trouble", action="cleared")
        wait_for(lambda: stored(url) == list(range(1, last["seq"] + 1)))
        with psycopg.connect(url) as connection:
            assert connection.execute("SELECT position, quality FROM switch_state").fetchall() == [
                ("open", "good")
            ]


def test_a_postgresql_that_was_emptied_gets_everything_again(site, postgres, deliver):
    site.write(database={"url": (url := postgres.new_database())})
    output = deliver(lambda settings, journal: PostgresOutput(settings.database, journal))
    output.journal.record([draft(0), draft(1)])
    wait_for(lambda: output.journal.cursor("postgresql") == 2)
    with psycopg.connect(url) as connection:
        connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
    output.journal.record([draft(2)])
    wait_for(lambda: output.journal.cursor("postgresql") == 3)
    assert stored(url) == [1, 2, 3]
