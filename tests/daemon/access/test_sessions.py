import pytest

from daemon.access.accounts import Accounts, Holder
from daemon.access.role import Role
from daemon.access.sessions import IDLE_S, MAX_SESSIONS, WINDOW_S, Attempts, Sessions
from daemon.errors import InputError

HOLDER = Holder("desk", "account", Role.VIEWER, "")


def test_a_session_lasts_while_it_is_used():
    sessions = Sessions()
    key = sessions.begin(HOLDER, 0)
    assert [sessions.use(key, turns * IDLE_S) for turns in (0.9, 1.8, 2.9, 2.9)] == [HOLDER] * 2 + [None] * 2


def test_the_longest_unused_session_makes_room():
    sessions = Sessions()
    keys = [sessions.begin(HOLDER, 0) for _ in range(MAX_SESSIONS)]
    sessions.use(keys[0], 1)
    sessions.begin(HOLDER, 2)
    assert [key for key in keys if not sessions.use(key, 3)] == [keys[1]]


@pytest.mark.parametrize(
    ("failures", "stopped", "free"),
    [
        ([("here", "desk")] * 5, ("here", "desk"), ("there", "desk")),
        ([("here", str(n)) for n in range(20)], ("here", "desk"), ("there", "1")),
        ([(str(n), "desk") for n in range(50)], ("here", "desk"), ("1", "shift")),
    ],
)
def test_guessing_is_stopped_for_a_while(failures, stopped, free):
    attempts = Attempts()
    for who in failures:
        assert not attempts.wait_s(*stopped, 0)
        attempts.fail(*who, 0)
    assert attempts.wait_s(*stopped, 100) == WINDOW_S - 100
    assert not attempts.wait_s(*free, 100)
    assert not attempts.wait_s(*stopped, WINDOW_S)


def test_only_hashes_are_stored_and_neither_kind_of_secret_opens_the_other(tmp_path):
    accounts = Accounts(tmp_path)
    accounts.set_account("desk", Role.VIEWER, "caf\u00e9 au lait")
    token = accounts.set_token("scada", Role.VIEWER)
    stored = (tmp_path / "access/accounts.json").read_text()
    assert "$argon2id$" in stored
    assert "lait" not in stored
    assert token not in stored
    assert accounts.by_password("desk", "cafe\u0301 au lait").name == "desk"
    assert accounts.by_token(token).name == "scada"
    assert not accounts.by_password("scada", token)
    assert not accounts.by_token(accounts.holders()["scada"].digest)
    with pytest.raises(InputError, match="existing account"):
        accounts.set_token("desk", Role.ENGINEER)
