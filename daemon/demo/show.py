"""Runs a broker and the real daemon, and passes on what a subscriber receives."""

import asyncio
import json
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import tomlkit
from amqtt.broker import Broker
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from daemon.demo.cameras import Cameras, Loop
from daemon.demo.site import CLIP, describe, truth
from daemon.errors import InputError
from storage.records import Event

HOST = "127.0.0.1"
STARTING_S = 30
AFTER_LAST_S = 3
# Two bays at work, out of step, and a quiet one whose camera fails now and then.
LOOPS = {
    "bay1": Loop(0, 40, 0),
    "bay2": Loop(0, 40, 18),
    "bay3": Loop(34, 40, 34, outage=(12, 42, 120)),
}
SWITCH_PREFIXES = {"bay1": "02", "bay2": "03", "bay3": "04"}


def events(stay: bool) -> Generator[tuple[str, Event], None, None]:
    """Each event with its topic, for ever, or until the clip's last operation is over."""
    port = free_port()
    _start_broker(port)
    inbox: SimpleQueue[tuple[str, Event]] = SimpleQueue()
    subscriber = Client(CallbackAPIVersion.VERSION2)
    subscriber.on_message = lambda _client, _data, m: inbox.put((m.topic, json.loads(m.payload)))
    subscriber.connect(HOST, port)
    subscriber.subscribe("bladewatch/+/event/#", qos=1)
    subscriber.loop_start()
    length_s = max(event["at_rest_s"] for switch in truth(CLIP).values() for event in switch["events"])
    with _daemon(port):
        try:
            yield inbox.get(timeout=STARTING_S)
        except Empty:
            raise InputError("the daemon published nothing; its log above says why") from None
        end = time.monotonic() + length_s + AFTER_LAST_S
        with suppress(Empty):
            while True:
                yield inbox.get(timeout=None if stay else max(end - time.monotonic(), 0))


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        port: int = listener.getsockname()[1]
    return port


def _start_broker(port: int) -> None:
    async def start() -> None:
        plugins = {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}}
        await Broker({"listeners": {"default": {"bind": f"{HOST}:{port}"}}, "plugins": plugins}).start()

    loop = asyncio.new_event_loop()
    loop.run_until_complete(start())
    threading.Thread(target=loop.run_forever, daemon=True).start()


@contextmanager
def _daemon(broker_port: int) -> Iterator[None]:
    site: dict[str, Any] = {
        "site": "demo",
        "invalid_after_s": 12,
        "mqtt": {"url": f"mqtt://{HOST}:{broker_port}"},
    }
    site["http"] = {"listen": (listen := f"{HOST}:{free_port()}")}
    site["cameras"] = {name: {"url": url} for name, url in Cameras(HOST, LOOPS).urls.items()}
    site["switches"] = {
        prefix + name[-1]: switch
        for camera, prefix in SWITCH_PREFIXES.items()
        for name, switch in describe(CLIP, camera)["switches"].items()
    }
    del site["switches"]["042"]  # it is left for the visitor to commission
    with tempfile.TemporaryDirectory(prefix="bladewatch-demo-") as folder:
        config = Path(folder, "site.toml")
        config.write_text(tomlkit.dumps(site), "utf-8")
        print(f"The site's file is {config}, and the broker is on {HOST}:{broker_port}.", file=sys.stderr)
        print(f"\n    The console is at http://{listen}\n", file=sys.stderr)
        with subprocess.Popen([sys.executable, "-P", "-m", "daemon", "run", "--config", config]) as daemon:
            try:
                yield
            finally:
                daemon.terminate()
