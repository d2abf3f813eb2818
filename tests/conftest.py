import pytest
from hypothesis import settings

from tests.support.http_camera import HttpCamera
from tests.support.servers import Mosquitto, Postgres
from tests.support.site import Site
from tests.support.subscriber import Subscriber

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def site(tmp_path):
    with Site(tmp_path / "site") as site:
        yield site
    if (site.folder / "log").exists():
        print(site.log)
        assert "Traceback" not in site.log


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def subscriber(broker, site):
    """It listens on the broker that the site publishes to."""
    site.write(mqtt={"url": broker.url})
    with Subscriber(broker.port) as subscriber:
        yield subscriber


@pytest.fixture
def camera(site):
    """It shows the site's switch 021, closed."""
    with HttpCamera() as camera:
        site.watch(camera.url)
        yield camera


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as postgres:
        yield postgres
