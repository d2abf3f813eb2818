"""A running site with many switches and a year of history."""

import json
import random
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta

from storage.database import migrate, open_sqlite
from storage.records import stamp
from tests.support.http_camera import HttpCamera
from tests.support.scenes import SWITCHES
from tests.support.servers import Mosquitto
from tests.support.site import Site
from tests.support.subscriber import Subscriber
from tests.support.waiting import wait_for

NAMES = [f"{bay:02}{number}" for bay in range(1, 21) for number in range(1, 6)]
MOVING = NAMES[0]
YEAR = timedelta(days=365)


def past(count, names):
    """A year's rows. Each switch has an operation in every fifty events, and its drive slows a little."""
    began = datetime.now(UTC) - YEAR
    for number in range(count):
        turn, switch = divmod(number, len(names))
        at = began + YEAR * (number / count)
        position, previous = ("closed", "open") if turn // 50 % 2 else ("open", "closed")
        event = {"id": str(number), "site": "yard", "epoch": "old", "seq": number + 1, "kind": "quality"}
        event |= {"time": stamp(at), "switch": names[switch], "position": position}
        event |= {"quality": "questionable" if turn % 10 == 5 else "good"}
        more = {"reason": "unreadable" if turn % 10 == 5 else None, "since": stamp(at), "verified": False}
        if turn % 50 == 0:
            event["kind"], travel_s = "position", random.gauss(6 + 3 * (number / count) ** 4, 0.2)
            more |= {"previous": previous, "started_at": stamp(at - timedelta(seconds=travel_s))}
        yield (*event.values(), json.dumps(event | more | {"model_sha256": "0" * 64}))


@contextmanager
def yard(folder, events, names=NAMES):
    """One switch on a stream of its own, and the rest ten to a snapshot camera."""
    with ExitStack() as stack:
        moving, closed, opened = (
            stack.enter_context(HttpCamera(look)) for look in ("closed", "closed", "open")
        )
        broker, site = stack.enter_context(Mosquitto(folder)), stack.enter_context(Site(folder / "site"))
        site.write(mqtt={"url": broker.url}, chatter_changes=1000).watch(moving.url, MOVING, "bay01")
        for number, name in enumerate(names[1:]):
            camera, poles = (opened if number // 10 % 2 else closed), SWITCHES[f"02{1 + number % 2}"]["poles"]
            site.watch(camera.snapshot_url, name, f"bay{2 + number // 10:02}", poles, period_s=2)
        site.data.mkdir()
        migrate(engine := open_sqlite(site.data / "history.db"))
        columns = "id, site, epoch, seq, kind, time, switch, position, quality, payload"
        with engine.begin() as connection:
            insert = f"INSERT INTO events ({columns}) VALUES ({', '.join('?' * 10)})"
            connection.connection.executemany(insert, past(events, names))
        engine.dispose()
        subscriber = stack.enter_context(Subscriber(broker.port))
        site.start()
        wait_for(lambda: len(subscriber.events(kind="position")) >= len(names), 120)
        yield site, moving, subscriber
