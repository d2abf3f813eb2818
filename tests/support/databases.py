"""The `connection` fixture: an empty history of each kind. Import it into a test module."""

import pytest

from storage.database import migrate, open_postgres, open_sqlite


@pytest.fixture(params=["sqlite", "postgresql"])
def connection(request, tmp_path):
    if request.param == "sqlite":
        engine = open_sqlite(tmp_path / "history.db")
    else:
        engine = open_postgres(request.getfixturevalue("postgres").shared_url)
    migrate(engine)
    with engine.connect() as connection:  # it is rolled back
        yield connection
    engine.dispose()
