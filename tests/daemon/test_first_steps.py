"""`init`, `check --probe`'s advice and `status`."""

import re

import pytest

from daemon.cameras.advice import inspect
from daemon.config.loading import load
from daemon.config.plan import plan_cameras
from tests.support.scenes import POLES, encode, film
from tests.support.waiting import wait_for


def test_the_first_config_is_valid_with_and_without_its_examples_and_is_never_overwritten(site):
    site.config.unlink(missing_ok=True)
    site.run("init", '1号 "yard"')
    assert load(site.config).settings.site == '1号 "yard"'
    site.config.write_text(re.sub(r"^# (\[|\w+ = )", r"\1", site.config.read_text(), flags=re.MULTILINE))
    assert "File exists" in site.run("init", "other", status=2).stderr
    assert list(load(site.config).settings.switches) == ["021"]


@pytest.mark.parametrize(
    ("keyint", "region", "advice"),
    [
        (20, POLES["A"], []),
        (50, POLES["A"], ["every frame has to be decoded"]),
        (5, POLES["A"], ["each keyframe costs CPU"]),
        (20, [0.1, 0.1, 0.2, 0.15], ["021 A is too small to read open"]),
        (20, [0.1, 0.1, 0.15, 0.15], ["021 A is too small to be read"]),
    ],
)
def test_a_probe_says_what_to_change(site, keyint, region, advice):
    params = f"keyint={keyint}:min-keyint={keyint}"
    site.watch(
        encode(site.folder / "bay1.mp4", film([(6, "closed")]), 10, params=params), poles={"A": region}
    )
    found = inspect(plan_cameras(load(site.config).settings)["bay1"])
    assert str(found).startswith(f"640x360, h264, keyframes {keyint / 10} s apart, 021 A ")
    assert [line.partition(";")[0] for line in found.advice(3)] == advice


def test_status_shows_the_running_yard(site, camera):
    assert "no daemon answers" in site.run("status", status=2).stderr
    site.start()
    wait_for(lambda: re.search(r"021 +closed +good", site.run("status").stdout))
    [yard] = site.rows("status")
    assert [one["camera"] for one in yard["cameras"]] == ["bay1"]
