"""Headless Chromium that can reach nothing but loopback."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.servers import HOST

PATIENCE_MS = 60_000
DESKTOP, TABLET = {"width": 1440, "height": 900}, {"width": 820, "height": 1180}
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}",
]


@contextmanager
def chromium():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)


@contextmanager
def console(browser, url, path="", viewport=DESKTOP, **options):
    """A page that must raise no error, and ask no other host for anything."""
    faults = []
    # Blinking alarms would keep the software renderer busy.
    with browser.new_context(viewport=viewport, reduced_motion="reduce", **options) as context:
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("console", lambda note: "Content Security Policy" in note.text and faults.append(note.text))
        page.on("request", lambda asked: asked.url.startswith((url, "data:")) or faults.append(asked.url))
        page.goto(f"{url}/{path}")
        yield page
    assert faults == []


def draw(page, region):
    """Drags over a region of the camera's picture."""
    box = page.locator(".stage").bounding_box()
    x0, y0, x1, y1 = region
    page.mouse.move(box["x"] + x0 * box["width"], box["y"] + y0 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + x1 * box["width"], box["y"] + y1 * box["height"], steps=2)
    page.mouse.up()
