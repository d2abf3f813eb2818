"""The console in real Chromium, on the real daemon and the real centre."""

import re
import signal
import tomllib
import zipfile

import numpy as np
import pytest
from playwright.sync_api import expect

from daemon.access.accounts import Accounts
from daemon.access.role import Role
from detectors.training.labelled import load_examples
from tests.support.browser import TABLET, chromium, console, draw
from tests.support.fleet import Centre, Outpost, alarm
from tests.support.http_camera import HttpCamera
from tests.support.scenes import POLES, SWITCHES
from tests.support.thermal import KELVIN_PER_COUNT, counts, encoded
from tests.support.waiting import wait_for

NAME = "=1-1 <b>1号 &amp;?%"
COMMENT = "# Drawing 114, sheet 2\n"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


def press(within, label):
    within.get_by_role("button", name=label, exact=True).click()


def go(page, tab):
    page.locator("nav").get_by_role("link", name=tab).click()


def test_from_an_empty_site_to_a_taught_switch_an_operation_and_an_alarm(browser, site):
    site.write(invalid_after_s=8, frozen_after_s=3).config.write_text(COMMENT + site.config.read_text())
    with HttpCamera(login=("bay.1", "made up"), fps=5) as camera, console(browser, site.start().url) as page:
        page.evaluate("window.neverReloaded = true")
        page.get_by_role("link", name="Commission a camera").click()
        for label, text in {"Name": "bay1", "Address": camera.url, "Username": "bay.1"}.items():
            page.get_by_role("textbox", name=label).first.fill(text)
        press(page, "Test")
        expect(page.locator("form .problem")).to_contain_text("the login was refused")
        page.get_by_label("Password").fill("made up")
        press(page, "Test")
        expect(page.get_by_text("It works: 640")).to_be_visible()
        press(page, "Save camera")
        page.get_by_label("Your name").fill("site engineer")
        press(page, "Continue")

        expect(page.locator(".stage canvas")).to_have_attribute("width", "640")
        press(page, "Draw a switch")
        for region in POLES.values():
            draw(page, region)
        expect(page.locator(".poles:not([inert]) figcaption strong")).to_have_text(["Closed"] * 3)
        page.get_by_label("Name").fill("<b>1号</b>")
        press(page, "Save switch")
        expect(page.locator("form > .problem")).to_contain_text("'/' is not allowed in an MQTT topic level")
        page.get_by_label("Name").fill(NAME)
        press(page, "Save switch")
        row = page.locator("aside li", has_text=NAME)
        expect(row).to_contain_text("Not verified")
        press(page, "Teach closed")
        press(page, "It is closed")
        expect(row).to_contain_text("Verified")
        saved = site.config.read_text()
        assert saved.startswith(COMMENT)
        assert tomllib.loads(saved)["switches"][NAME]["poles"]["B"] == pytest.approx(POLES["B"], abs=0.003)

        go(page, "Overview")
        tile = page.locator(".tile", has_text=NAME)
        expect(tile.locator("strong")).to_have_text("Closed")
        camera.look = "open"
        expect(tile.locator("strong")).to_have_text("Open")
        tile.click()
        expect(page.locator("h1")).to_have_text(NAME)
        expect(page.locator(".crop strong")).to_have_text(["Open"] * 3)
        expect(page.locator(".timeline i.good").first).to_be_attached()
        wait_for(lambda: len(list(site.data.glob("evidence/*/*.before.jpg"))))
        press(page.locator("tr", has_text="Closed → open"), "Evidence")
        expect(page.get_by_role("img", name="Before")).to_have_js_property("naturalWidth", 640)
        press(page, "Close")

        go(page, "Overview")
        camera.frozen = True
        expect(tile.locator("strong")).to_have_text("Unknown")
        expect(lost := page.locator(".alarm", has_text="Camera lost")).to_contain_text("Active")
        press(lost, "Acknowledge")
        expect(lost).to_contain_text("acknowledged")
        press(lost, "Shelve")
        page.get_by_label("Reason").fill("mast works")
        press(page.locator("dialog"), "Shelve")
        expect(page.get_by_role("link", name="1 shelved")).to_be_visible()
        expect(page.locator("a.camera.invalid")).to_contain_text("bay1")
        events = site.api().get("events", params={"kind": "alarm"}).json()["events"]
        assert [(event["action"], event["by"]) for event in events if event["by"]] == [
            ("shelved", "site engineer"),
            ("acknowledged", "site engineer"),
        ]

        go(page, "Report")
        expect(page.locator("tbody td").nth(3)).to_contain_text("✓ Verified")
        expect(page.locator("tbody td").nth(4)).to_contain_text("Not verified")
        for tab in ("History", "Changes"):
            go(page, tab)
            expect(page.locator(f"main.{tab.lower()} td", has_text=NAME).first).to_be_visible()
        assert page.evaluate("window.neverReloaded")

        with HttpCamera() as elsewhere, browser.new_page() as stranger:
            stranger.goto(elsewhere.snapshot_url)
            with stranger.expect_navigation() as visit:
                stranger.evaluate("url => { location = url }", f"{site.url}/api/v1/states")
            assert visit.value.status == 403


def test_roles_review_temperatures_a_proposal_and_a_daemon_that_falls_silent(browser, site, camera, tmp_path):
    """A region this small is never answered, whatever the model."""
    camera.fps = 2
    site.watch(camera.url, "small", poles={"A": [0.2, 0.6, 0.26, 0.65]})
    (site.folder / "ir").mkdir()
    (site.folder / "ir/1.png").write_bytes(encoded(counts(np.full((120, 160), 52.0)), "PNG"))
    site.settings["cameras"]["ir"] = {"url": "ir"}
    ir = {"kelvin_per_count": KELVIN_PER_COUNT, "parts": {"contacts": {"phases": {"B": [0, 0, 1, 1]}}}}
    site.write(thermal={"ir": ir}, invalid_after_s=600)
    for role in (Role.VIEWER, Role.ENGINEER):
        Accounts(site.data).set_account(role, role, "a long password")

    def sign_in(name, password="a long password"):
        page.get_by_label("Name").fill(name)
        page.get_by_label("Password").fill(password)
        press(page, "Sign in")

    with console(browser, site.use_tls().start().url, viewport=TABLET, ignore_https_errors=True) as page:
        sign_in("viewer", "a wrong password")
        expect(page.get_by_role("alert")).to_have_text("Wrong name or password")
        sign_in("viewer")
        page.locator(".tile", has_text="021").click()
        expect(page.locator("h1")).to_have_text("021")
        expect(page.get_by_role("button", name="Take out of service")).to_have_count(0)
        press(page, "Sign out")
        sign_in("engineer")
        expect(page.get_by_role("button", name="Take out of service")).to_be_visible()

        wait_for(lambda: list(site.data.glob("review/waiting/*small*")), 60)
        go(page, "Review")
        expect(page.locator(".doubt")).to_contain_text("Cannot tell")
        page.keyboard.press("n")
        with page.expect_download() as download:
            page.get_by_role("link", name="Export data set").click()
        zipfile.ZipFile(download.value.path()).extractall(tmp_path / "set")
        assert {example.label for example in load_examples([tmp_path / "set"])} == {"no-switch"}

        go(page, "Temperatures")
        expect(page.locator(".phases")).to_contain_text("B 52.0 °C")
        expect(page.locator(".plot .field i")).to_have_attribute("title", re.compile("B: 52.0 °C"))

        # What the model finds is its own tests' matter. Here it is what becomes of a proposal.
        assert page.request.get(f"{site.url}/api/v1/switches/proposed?camera=bay1").ok
        proposal = {
            "poles": {"A": SWITCHES["022"]["poles"]["A"]},
            "label": "centre-break-closed",
            "score": 0.9,
        }
        page.route("**/switches/proposed?*", lambda route: route.fulfill(json=[proposal]))
        go(page, "Commissioning")
        page.get_by_role("link", name="bay1").click()
        press(page, "Use")
        page.get_by_label("Region A").press("ArrowRight")
        page.get_by_label("Letter").select_option("C")
        page.get_by_label("Name").fill("022")
        press(page, "Save switch")
        expect(page.get_by_role("heading", name="Teach 022")).to_be_visible()
        saved = tomllib.loads(site.config.read_text())["switches"]["022"]
        assert saved == {"camera": "bay1", "poles": {"C": [0.6022, 0.5826, 0.8625, 0.7168]}}

        go(page, "Overview")
        expect(position := page.locator(".tile", has_text="021").locator("strong")).to_have_text("Closed")
        site.process.send_signal(signal.SIGSTOP)
        expect(page.locator(".banner")).to_contain_text("No connection")
        expect(position).to_have_text("Unknown")
        site.process.send_signal(signal.SIGCONT)
        expect(position).to_have_text("Closed")
        expect(page.locator(".banner")).to_have_count(0)


def test_the_centre_shows_its_fleet_and_each_sites_switches(browser, broker, tmp_path):
    with (
        Centre(tmp_path / "centre", mqtt={"url": broker.url}).start() as centre,
        Outpost(tmp_path, NAME, broker.url) as north,
        console(browser, centre.url) as page,
    ):
        with Outpost(tmp_path, "south", broker.url) as south:
            south.show("011", "closed")
            expect(page.locator(".tile", has_text="south")).to_contain_text("All 1 good")
        expect(page.locator(".tile", has_text="south")).to_contain_text("Silent")
        north.show("021", "open")
        north.record(alarm("pole_discrepancy", "021"))
        page.locator(".tile", has_text=NAME).click()
        expect(page.locator(".alarm")).to_contain_text("Pole discrepancy")
        expect(page.get_by_role("button", name="Acknowledge")).to_have_count(0)
        page.locator(".tile", has_text="Open").click()
        expect(page.locator("tbody tr")).to_contain_text(["First seen open"])
        go(page, "Fleet")
        page.locator(".tile", has_text="south").click()
        expect(page.locator(".tile strong")).to_have_text("Unknown")
        assert "Traceback" not in centre.log
