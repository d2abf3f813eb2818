"""What the API needs of a site's daemon or of the centre."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from sqlalchemy import Connection

from daemon.access.accounts import Accounts
from daemon.access.sessions import Attempts, Sessions
from daemon.config.http import Http
from storage import browsing, fleet
from storage.records import State

MAX_ALARMS = 2000


@dataclass(frozen=True, slots=True)
class SiteStatus:
    site: str
    online: bool
    heard_at: datetime | None


@dataclass(frozen=True, slots=True)
class Health:
    status: Literal["ok", "degraded", "stuck"]
    problems: Sequence[Mapping[str, str]]


class Station(ABC):
    """Any thread may call it. Unless it knows better, it answers from a centre's history."""

    def __init__(self, http: Http, data_dir: Path, site: str | None = None) -> None:
        self.http = http
        self.data_dir = data_dir
        self.site = site  # None at the centre
        self.accounts = Accounts(data_dir)
        self.sessions = Sessions()
        self.attempts = Attempts()

    @abstractmethod
    def connect(self) -> AbstractContextManager[Connection]: ...

    @abstractmethod
    def sites(self) -> Sequence[SiteStatus]: ...

    @abstractmethod
    def health(self) -> Health: ...

    @abstractmethod
    def metrics(self) -> bytes: ...

    @abstractmethod
    def states(self, site: str) -> Sequence[State]: ...

    def alarms(self, site: str | None) -> Sequence[Mapping[str, Any]]:
        with self.connect() as connection:
            return browsing.listed_alarms(connection, site, MAX_ALARMS)

    def last_number(self) -> int:
        with self.connect() as connection:
            return fleet.last_number(connection)

    def events_after(self, site: str, number: int, most: int) -> tuple[list[browsing.Numbered], int]:
        """The site's next events, and the number to go on from."""
        with self.connect() as connection:
            found, last = fleet.arrivals_after(connection, number, [site], most)
        return [(arrival, event) for arrival, event, _ in found], last

    def details(self, site: str) -> Mapping[str, Mapping[str, object]]:
        """By switch, what is known beyond its state."""
        return {}

    def cameras(self) -> Sequence[Mapping[str, object]]:
        return []
