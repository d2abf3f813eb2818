import re
import tomllib

import pytest

from daemon.config.editing import edit, with_entry
from daemon.errors import InputError

REGION = [0.1, 0.2, 0.3, 0.4]
LAYOUTS = {
    "tables": """
        site = "yard"  # 1
        [cameras.bay1]  # 2
        url = "a.mp4"
        # 3, about the switches

        [switches.021]
        # 4
        camera = "bay1"  # 5
        poles = { A = [0.1, 0.1, 0.2, 0.2] }  # 6
        stall_s = 9

        # 7, about the next
        [switches.022]
        camera = "bay1"
        poles = { A = [0.1, 0.1, 0.2, 0.2] }
        # 8""",
    "sub-tables, out of order": """
        site = "yard"
        [switches.021]
        camera = "bay1"  # 5
        [switches.021.poles]
        A = [0.1, 0.1, 0.2, 0.2]  # 6
        # 7
        [cameras.bay1]
        url = "a.mp4"
        # 8
        [switches.022]
        camera = "bay1"
        poles.A = [0.1, 0.1, 0.2, 0.2]
        """,
    "inline": """
        site = "yard"  # 7
        cameras = { bay1 = { url = "a.mp4" } }
        switches = { 021 = { camera = "bay1", poles = { A = [0.1, 0.1, 0.2, 0.2] } } }  # 8
        """,
    "one line each": """
        site = "yard"  # 7
        [cameras]
        bay1.url = "a.mp4"
        [switches]  # 8
        021 = { camera = "bay1", poles = { A = [0.1, 0.1, 0.2, 0.2] } }
        """,
}


def comments(text):
    return re.findall(r"# \d", text)


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("name", ["021", "023", '<b>1号 "主".变', "=1-1"])
def test_adding_or_changing_keeps_every_comment_and_all_else(text, name):
    before = tomllib.loads(text)
    entry = before["switches"].get(name, {}) | {"camera": "bay1", "poles": {"A": REGION, "乙": REGION}}
    edited = with_entry(text, "switches", name, entry)
    assert tomllib.loads(edited) == before | {"switches": before["switches"] | {name: entry}}
    assert comments(edited) == comments(text)


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_removing_keeps_the_comments_about_other_things(text):
    edited = with_entry(text, "switches", "021", None)
    assert "021" not in edited
    assert {"# 7", "# 8"} <= set(comments(edited))


def add(path, camera="bay1"):
    return edit(path, "switches", "023", lambda _: {"camera": camera, "poles": {"A": REGION}})


def test_a_file_keeps_its_mark_its_line_ends_its_mode_and_its_link(tmp_path):
    stored = ("\ufeff" + LAYOUTS["tables"].replace("\n", "\r\n")).encode()
    (real := tmp_path / "real.toml").write_bytes(stored)
    real.chmod(0o600)
    (link := tmp_path / "site.toml").symlink_to(real)
    add(link)
    assert link.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o600
    assert real.read_bytes().startswith(stored)
    assert real.read_bytes().count(b"\n") == real.read_bytes().count(b"\r\n") > stored.count(b"\n")


def test_settings_that_would_not_load_are_never_written(tmp_path):
    (path := tmp_path / "site.toml").write_text(LAYOUTS["tables"])
    with pytest.raises(InputError, match=r'^switches\.023\.camera: no camera "bay2"'):
        add(path, "bay2")
    assert path.read_text() == LAYOUTS["tables"]
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_that_someone_has_broken_is_left_alone(tmp_path):
    (path := tmp_path / "site.toml").write_text("site = ")
    with pytest.raises(InputError, match="not valid TOML"):
        add(path)
    assert path.read_text() == "site = "
