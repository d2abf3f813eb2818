import json
from datetime import UTC, datetime, timedelta

from daemon.config.links import Redis as Settings
from daemon.outputs.redis import RedisOutput
from tests.support.fleet import Outpost, table
from tests.support.servers import Redis
from tests.support.waiting import wait_for

STATE = "bladewatch/yard/state"


def test_it_is_rebuilt_after_any_loss_and_holds_each_event_once(tmp_path):
    def whole():
        stream = [json.loads(fields["event"])["id"] for _, fields in client.xrange("bladewatch/events")]
        state = json.loads(client.hget(STATE, "021") or "{}")
        return stream == ids and state.get("position") == position

    ids = []
    with Redis() as server, server.client() as client:
        for position, mishap in (("open", lambda: None), ("closed", client.flushall), ("bad", server.kill)):
            with Outpost(tmp_path, "yard") as site:
                output = site.run(RedisOutput(table(Settings, url=server.url), site.journal))
                wait_for(lambda output=output: output.delivering)
                mishap()
                site.show("021", position)
                ids += site.ids
                if not server.process:
                    server.start()
                wait_for(whole)


def test_the_state_expires_when_nobody_renews_it(tmp_path):
    with Redis() as server, server.client() as client, Outpost(tmp_path, "yard") as site:
        site.run(RedisOutput(table(Settings, url=server.url), site.journal))
        site.show("021", "open")
        wait_for(lambda: client.ttl(STATE) > 3000)
        site.show("022", "open", valid_until=datetime.now(UTC) + timedelta(seconds=0.2))
        wait_for(lambda: not client.exists(STATE))
        site.show("022", "open", "invalid")
        wait_for(lambda: client.hlen(STATE) == 2)
