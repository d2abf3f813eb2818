import pytest

from tests.support.history import draft, journal, record


@pytest.fixture
def stored(site):
    site.write().data.mkdir()
    with journal(site.data) as opened:
        return record(opened, draft(-1e8), draft(-9e7, "open"), draft(-8e7, switch="[red]1号"))


def test_times_may_have_any_zone_or_none(site, stored):
    for time in ("2024-02-25T20:00Z", "2024-02-26 04:00+08:00", "2024-02-25T20:00"):
        assert site.rows("history", "--since", time, "--until", time) == [stored[1]]


def test_a_table_shows_names_as_they_are(site, stored):
    assert "[red]1号" in site.run("history").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--switch", "21"], 'no switch "21"; did you mean "021"?'),
        (["--since", "02/01/2027"], "write a time such as"),
        (["--at", "2999-01-01"], "in the future"),
        (["--at", "now", "--last", "1"], "leave out"),
    ],
)
def test_a_wrong_question_is_refused(site, stored, arguments, message):
    assert message in site.run("history", *arguments, status=2).stderr


def test_before_the_first_run_there_are_no_events_and_nothing_is_made(site):
    result = site.write().run("history", "--format", "json")
    assert (result.stdout, "no history yet" in result.stderr, site.data.exists()) == ("", True, False)
