"""The console with 100 switches and a million events: python -m benchmarks.console

Times each page in Chromium, and a change of position on its way to MQTT with no console open, with ten, and
with ten and an export.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

import psutil

from benchmarks.busy_yard import MOVING, NAMES, YEAR, yard
from daemon.clock import Moment
from tests.support.browser import DESKTOP, chromium, console
from tests.support.waiting import wait_for

EXPORT = "import sys, urllib.request as u\nwhile True:\n for line in u.urlopen(sys.argv[1]): pass"


def pages():
    """Each with what shows once its data has come."""
    month_ago = f"{datetime.now(UTC) - YEAR / 12:%Y-%m-%dT%H:%M}"
    return {
        "overview": [".tile"],
        "alarms": [".panel"],
        f"switch?name={NAMES[1]}": [".timeline", ".plot", "tbody tr"],
        "history": ["tbody tr"],
        f"history?kind=position&until={month_ago}": ["tbody tr"],
        "review": [".panel :is(.doubt, .empty)"],
        "setup": ["tbody tr"],
        "camera?name=bay02": ["ul.plain li"],
        "report": ["tbody tr"],
        "changes": [".panel"],
    }


def load(browser, site, path, ready):
    """Seconds from the address to the data in the page, in a new window with an empty cache."""
    with browser.new_page(viewport=DESKTOP) as page:
        page.goto(f"{site.url}/healthz")
        page.wait_for_timeout(500)  # for the window itself to settle
        page.goto(f"{site.url}/#/{path}", wait_until="commit")
        shown = "ready => ready.every((one) => document.querySelector(`main ${one}`)) && performance.now()"
        watch = (
            f"ready => new Promise((done) => setInterval(() => (at => at && done(at))(({shown})(ready)), 5))"
        )
        return page.evaluate(watch, ready) / 1000


def operation(site, camera, subscriber):
    """Seconds until a subscriber has the event: from the change, and from the supervisor's confirming it."""
    time.sleep(random.uniform(0.5, 1.5))
    before, topic = len(subscriber.messages), f"bladewatch/yard/event/position/{MOVING}"
    camera.look, began = {"open": "closed", "closed": "open"}[camera.look], Moment.present()
    [came] = wait_for(lambda: [one for one in subscriber.messages[before:] if one.topic == topic])
    return came.at - began.now, came.at - began.at(datetime.fromisoformat(came.payload["confirmed_at"]))


@contextmanager
def consoles(browser, site, count):
    """Six on the overview, and the others on pages with live pictures or lists."""
    paths = ["overview"] * 6 + [f"switch?name={MOVING}", f"switch?name={NAMES[1]}", "history", "alarms"]
    with ExitStack() as stack:
        for path in paths[:count]:
            stack.enter_context(console(browser, site.url, f"#/{path}"))
        yield


@contextmanager
def exporting(site):
    with subprocess.Popen([sys.executable, "-c", EXPORT, f"{site.url}/api/v1/events.csv"]) as export:
        yield
        export.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    parser.add_argument("--loads", type=int, default=3)
    parser.add_argument("--operations", type=int, default=8)
    given = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as folder,
        yard(Path(folder), given.events) as rig,
        chromium() as browser,
    ):
        site, supervisor = rig[0], psutil.Process(rig[0].process.pid)
        print(f"supervisor: {supervisor.memory_full_info().pss / 1e6:.0f} MB; load {os.getloadavg()[0]:.1f}")
        print(f"the first page after a start: {load(browser, site, 'overview', ['.tile']):.2f} s")
        for path, ready in pages().items():
            seconds = [load(browser, site, path, ready) for _ in range(given.loads)]
            print(f"{path:45} median {median(seconds):.2f} s, worst {max(seconds):.2f} s", flush=True)
        print(f"supervisor: {supervisor.memory_full_info().pss / 1e6:.0f} MB; load {os.getloadavg()[0]:.1f}")
        for count, export in [(0, False), (10, False), (10, True)]:
            with consoles(browser, site, count), exporting(site) if export else ExitStack():
                supervisor.cpu_percent()
                rows = [operation(*rig) for _ in range(given.operations)]
                cpu = supervisor.cpu_percent()
            whole, own = zip(*rows, strict=True)
            print(
                f"{count} consoles{', an export' * export}: "
                f"from the camera, median {median(whole):.2f} s, worst {max(whole):.2f} s; "
                f"from confirming, median {1000 * median(own):.0f} ms, worst {1000 * max(own):.0f} ms; "
                f"supervisor {cpu:.0f}% of a core",
                flush=True,
            )
        print(f"load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
