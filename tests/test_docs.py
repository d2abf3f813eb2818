"""The manual names everything in the closed lists, and its examples work."""

import re
import runpy
from pathlib import Path

import pytest

from daemon.alarms.kinds import Action, Alarm
from daemon.config.loading import load
from daemon.config.settings import Settings
from daemon.config.table import tables_of
from daemon.outputs.metrics import Metrics
from daemon.switches.terms import Reason
from storage.database import migrate, open_sqlite

ROOT = Path(__file__).parents[1]
KEYS = [one.alias or name for _, table in tables_of(Settings) for name, one in table.model_fields.items()]


def page(name):
    return (ROOT / "docs" / name).read_text()


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("states.md", list(Reason)),
        ("alarms.md", [*Alarm, *Action]),
        ("running.md", [family.name.removeprefix("bladewatch_") for family in Metrics().registry.collect()]),
    ],
)
def test_nothing_is_left_out(name, words):
    assert [word for word in words if word not in page(name)] == []


def test_the_settings_page_is_up_to_date_and_has_every_key(capsys):
    runpy.run_path(str(ROOT / "scripts" / "settings_page.py"), run_name="__main__")
    assert capsys.readouterr().out == page("settings.md")
    assert [key for key in KEYS if key not in page("settings.md")] == []


def test_each_alarm_has_its_documented_priority():
    rows = dict(re.findall(r"^\| `(\w+)` \|.*?\| (high|medium|low) \|", page("alarms.md"), re.MULTILINE))
    assert rows == {alarm: alarm.priority for alarm in Alarm}


def test_the_settings_examples_load(tmp_path):
    examples = re.findall(r"```toml\n(.*?)```", page("configuration.md"), re.DOTALL)
    (tmp_path / "site.toml").write_text("".join(examples) + '[cameras.bay2]\nurl = "bay2.mp4"')
    assert list(load(tmp_path / "site.toml").settings.switches) == ["021", "022"]


def test_the_sql_examples_run(tmp_path):
    migrate(engine := open_sqlite(tmp_path / "history.db"))
    [block] = re.findall(r"```sql\n(.*?)```", page("history.md"), re.DOTALL)
    with engine.connect() as connection:
        assert [connection.exec_driver_sql(query).all() for query in block.split("\n\n")] == [[]] * 3


def test_links_lead_to_files():
    for document in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target in re.findall(r"\]\((?!http)([^)#]+)", document.read_text()):
            assert (document.parent / target).exists(), f"{document.name}: {target}"
