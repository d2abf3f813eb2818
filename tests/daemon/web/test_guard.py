"""Who gets past the guard. Requests are handed to the application, so any address can be acted out."""

import pytest
from starlette.testclient import TestClient

from daemon.access.role import Role
from daemon.config.http import Http
from daemon.config.values import Address
from daemon.web.server import build
from daemon.web.station import Health, Station

BOX, OTHER = "192.0.2.1", "192.0.2.2"
SESSION = "/api/v1/session"


class Bare(Station):
    connect = sites = states = None

    def health(self):
        return Health("ok", [])

    def metrics(self):
        return b""


@pytest.fixture
def station(tmp_path):
    return Bare(Http.model_construct(listen=Address("0.0.0.0", 8470)), tmp_path)


def caller(station, address="127.0.0.1", url="http://127.0.0.1:8470", token=None):
    """`url` is where the connection arrives, whatever the Host header says."""
    app, headers = build(station), {"Authorization": f"Bearer {token}"} if token else {}
    client = TestClient(app, url, client=(address, 50000), headers=headers)
    return lambda path, **more: client.get(path, headers={k.replace("_", "-"): v for k, v in more.items()})


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://example.test"},
        {"Origin": "http://127.0.0.1:8000"},
        {"Origin": "null"},
        {"Sec_Fetch_Site": "cross-site"},
        {"Sec_Fetch_Site": "same-site"},
        {"Host": "example.test:8470", "Origin": "http://example.test:8470"},
        {"Host": "example.test:8470"},
        {"X_Forwarded_For": OTHER},
    ],
)
def test_without_accounts_no_other_page_and_no_proxy_gets_in(station, headers):
    assert caller(station)(SESSION, **headers).status_code == 403


def test_its_own_page_gets_in_and_any_page_may_link_to_it(station):
    get = caller(station)
    own = {"Host": "localhost:9000", "Origin": "http://localhost:9000", "Sec_Fetch_Site": "same-origin"}
    assert get(SESSION, **own).json()["role"] == "engineer"
    assert get("/", Sec_Fetch_Site="cross-site").status_code == 200


def test_metrics_answer_a_scraper_by_any_name_but_no_page_that_has_borrowed_the_address(station):
    get = caller(station)
    assert get("/metrics", Host="box.example.test").status_code == 200
    assert get("/metrics", Host="example.test", Accept_Language="en").status_code == 403


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize("accounts", [False, True])
def test_another_machine_needs_accounts_and_tls_for_all_but_health_and_metrics(station, scheme, accounts):
    token = accounts and station.accounts.set_token("scada", Role.VIEWER)
    get = caller(station, OTHER, f"{scheme}://{BOX}:8470", token)
    allowed = 200 if accounts and scheme == "https" else 403
    statuses = [get(path).status_code for path in ("/healthz", "/metrics", "/", SESSION)]
    assert statuses == [200, 200, allowed, allowed]


def test_the_commands_key_works_only_on_this_machine(station):
    station.accounts.set_token("scada", Role.VIEWER)
    key, url = station.accounts.command_key(), f"https://{BOX}:8470"
    assert [caller(station, origin, url, key)(SESSION).status_code for origin in (BOX, OTHER)] == [200, 401]


def test_damaged_accounts_lock_everyone_out_and_leave_health_alone(station):
    station.accounts.set_token("scada", Role.VIEWER)
    (station.data_dir / "access/accounts.json").write_text("")
    get = caller(station)
    assert (get(SESSION).status_code, get("/healthz").status_code) == (503, 200)
    assert "accounts.json" in get(SESSION).text
