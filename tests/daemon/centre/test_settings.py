"""The settings of the centre and of the links, and the centre's unit."""

import csv
import re
import subprocess
from pathlib import Path

import pytest

from daemon.config.loading import load, load_centre
from daemon.errors import InputError
from tests.support.fleet import Centre, Outpost
from tests.support.site import COMMAND

ROOT = Path(__file__).parents[3]
BROKER = {"url": "mqtt://127.0.0.1:1"}
STATION = {"masters": ["192.0.2.10"], "common_address": 1}


def examples(page):
    return re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"positions": {"21": 1}}, 'iec104.positions.21: there is no "21"; did you mean "021"?'),
        ({"positions": {"021": 1}, "verified": {"021": 1}}, "1 is the address of iec104.positions.021 too"),
        ({"positions": {"021": 0}}, "iec104.positions.021: must be greater than or equal to 1"),
        ({"alarms": {"camera_los": {"bay1": 1}}}, 'did you mean "camera_lost"?'),
        ({"alarms": {"camera_lost": {"021": 1}}}, "use one of: bay1"),
        ({"temperatures": {"jaw": {"A": 1}}}, 'there is no "jaw"'),
        ({"masters": ["scada.example"]}, "iec104.masters.0: write an IP address"),
        ({"masters": "192.0.2.10"}, "iec104.masters: write a list"),
        ({"masters": ["192.0.2.10", ["192.0.2.11", "192.0.2.10"]]}, "192.0.2.10 is there twice"),
        ({"time_zone": "UTC+8"}, "iec104.time_zone: no such zone"),
        ({"time_zone": "../etc"}, "iec104.time_zone: no such zone"),
    ],
)
def test_a_wrong_outstation_is_refused(site, keys, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(site.watch("rtsp://127.0.0.1/bay1").write(iec104=STATION | keys).config)


def test_the_manuals_examples_load_and_give_a_point_list(site):
    site.watch("rtsp://127.0.0.1/bay1").settings["cameras"]["ir1"] = {"url": "rtsp://127.0.0.1/ir1"}
    site.write(thermal={"ir1": {"parts": {"021-contacts": {"phases": {"A": [0.1, 0.1, 0.2, 0.2]}}}}})
    tables = [*examples("iec104.md"), *examples("redis.md"), *examples("contacts.md")]
    site.config.write_text("\n".join([site.config.read_text(), *tables]))
    rows = list(csv.DictReader(site.run("points").stdout.splitlines()))
    assert [(row["address"], row["name"], row["of"], row["spontaneous"]) for row in rows[:3]] == [
        ("1001", "021", "", "M_DP_TB_1"),
        ("2001", "021", "", "M_SP_TB_1"),
        ("3001", "contact_mismatch", "021", "M_SP_TB_1"),
    ]
    site.config.write_text(examples("centre.md")[0])
    assert load(site.config, open_files=False, either=True).settings.site == ""


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "mqtt: missing; add it"),
        ({"mqtt": BROKER, "site": "yard"}, "site: the centre's file has none"),
        ({"mqtt": BROKER, "centre": {"site": []}}, 'centre.site: unknown key; did you mean "sites"?'),
        ({"mqtt": BROKER, "redis": {"url": "redis://127.0.0.1/state"}}, "redis.url: end it with the port"),
    ],
)
def test_a_wrong_centre_is_refused(tmp_path, settings, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_centre(Centre(tmp_path, **settings).config)


def test_the_centre_leaves_a_sites_own_history_alone(tmp_path):
    with Outpost(tmp_path, "data") as site:
        site.show("021", "open")
    assert "a site's own history" in Centre(tmp_path, mqtt=BROKER).run("centre", status=2).stderr


def test_systemd_accepts_the_unit_and_finds_it_hardened(tmp_path):
    shipped = ROOT / "systemd" / "bladewatch-centre.service"
    (unit := tmp_path / shipped.name).write_text(
        shipped.read_text().replace("/opt/bladewatch/bin/bladewatch", *COMMAND)
    )
    for check in (["verify", "--recursive-errors=no"], ["security", "--offline=true", "--threshold=20"]):
        subprocess.run(["systemd-analyze", *check, unit], check=True)
