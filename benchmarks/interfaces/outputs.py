"""How long each output takes to deliver a backlog. The usual size is 1,000 events."""

from benchmarks.interfaces.timing import timed
from daemon.config import links
from daemon.config.iec104 import Iec104
from daemon.outputs.iec104.outstation import Outstation
from daemon.outputs.mqtt import MqttOutput
from daemon.outputs.postgres import PostgresOutput
from daemon.outputs.redis import RedisOutput
from tests.support.fleet import Outpost, change, table
from tests.support.master import COMMON_ADDRESS, Master
from tests.support.servers import HOST, Mosquitto, Postgres, Redis, free_port
from tests.support.waiting import wait_for


def measure(folder, scale):
    switches = {f"{number:03}": number for number in range(1, 10 * scale + 1)}
    port = free_port()
    station = {"listen": f"{HOST}:{port}", "masters": [HOST], "common_address": COMMON_ADDRESS}
    with Mosquitto(folder) as broker, Postgres(durable=True) as postgres, Redis() as redis:
        database = table(links.Database, url=postgres.new_database())
        makers = {
            "MQTT": lambda journal: MqttOutput(table(links.Mqtt, url=broker.url), journal, lambda _: None),
            "PostgreSQL": lambda journal: PostgresOutput(database, journal),
            "Redis": lambda journal: RedisOutput(table(links.Redis, url=redis.url), journal),
            "IEC 104": lambda journal: Outstation(
                table(Iec104, positions=switches, **station), journal
            ).masters[0],
        }
        for name, make in makers.items():
            with Outpost(folder, name) as outpost:
                output = outpost.run(make(outpost.journal))
                with Master(port):
                    wait_for(lambda output=output: output.delivering)
                    turns = ("open", "closed") * 50
                    drafts = [change(switch, position) for position in turns for switch in switches]
                    yield name, timed(outpost.record, *drafts) + timed(outpost.wait_sent)
