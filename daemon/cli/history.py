"""`bladewatch history`."""

import gc
import sys
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from daemon.cli.options import ConfigOption, parse_time
from daemon.cli.output import Export, show
from daemon.errors import InputError
from daemon.spreadsheet import EVENT_COLUMNS, EXPORTED_COLUMNS, WITNESS_COLUMNS

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine

    from daemon.config.settings import Settings

STATE_COLUMNS = ("switch", "position", "quality", "reason", "since")
TEMPERATURE_COLUMNS = (
    "time",
    "part",
    "phase",
    "max_c",
    "over_phases_k",
    "over_ambient_k",
    "ambient_c",
    "grade",
)
TABLE_ROWS = 1000


class Kind(StrEnum):
    POSITION = auto()
    QUALITY = auto()
    ALARM = auto()
    CONTACT = auto()
    CONFIRMATION = auto()
    TEST = auto()
    TEMPERATURE = auto()


def _time(meaning: str) -> object:
    return typer.Option(parser=parse_time, metavar="TIME", help=meaning)


def command(
    config: ConfigOption,
    site: Annotated[str | None, typer.Option(help="At the centre, only this site.")] = None,
    switch: Annotated[
        str | None, typer.Option(help="Only this switch's position and quality, or its events of --kind.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="Only this kind of event, or the temperatures.")] = None,
    since: Annotated[datetime | None, _time("From this time, such as 2027-01-02T06:00Z.")] = None,
    until: Annotated[datetime | None, _time("Up to this time.")] = None,
    last: Annotated[int | None, typer.Option(min=1, max=10**12, help="Only the newest so many.")] = None,
    at: Annotated[datetime | None, _time("Every switch's state at this time, or `now`.")] = None,
    form: Annotated[Export, typer.Option("--format", help="A table shows the newest 1,000.")] = Export.TABLE,
) -> None:
    """Show the stored events, or the state at a time."""
    gc.disable()  # collecting among what the imports make, now and at the exit, takes a third of a short run
    from daemon.config.loading import load
    from storage import history, records
    from storage.database import reading

    gc.freeze()
    gc.enable()

    if at and (kind or since or until or last):
        raise InputError("--at gives states, not events; leave out --kind, --since, --until and --last")
    if at and at > datetime.now(UTC) + timedelta(minutes=1):
        raise InputError("--at: that is in the future; a time without a zone is read as UTC")
    settings = load(config, open_files=False, either=True).settings
    if (source := _source(config, settings)) is None:
        return
    last = last or (TABLE_ROWS if form is Export.TABLE else None)
    of_fleet = () if settings.site else ("site",)
    with reading(source) as connection:
        sites = _sites(connection, settings, site, switch)
        if at:
            states = (state for name in sites for state in _states_at(connection, settings, name, at))
            show((s for s in states if switch in (None, s["switch"])), (*of_fleet, *STATE_COLUMNS), form)
        elif kind is Kind.TEMPERATURE:
            found = history.find_temperatures(connection, site or settings.site, since=since, until=until)
            found = (one for one in found if switch in (None, one.switch))
            show(map(records.payload, deque(found, last) if last else found), TEMPERATURE_COLUMNS, form)
        else:
            only = site or (sites[0] if switch is not None and len(sites) == 1 else None)
            events = history.find_events(
                connection, only, switch=switch, kind=kind, since=since, until=until, last=last
            )
            _show_events(events, of_fleet, form)


def _source(config: Path, settings: "Settings") -> "Path | Engine | None":
    """A site answers from its own file, and the centre from PostgreSQL if it has one."""
    if not settings.site and settings.database:
        from daemon.config.loading import load
        from storage.database import open_postgres

        database = settings.database
        if "password" in database.model_fields_set:
            database = load(config, either=True).settings.database or database
        return open_postgres(database.url.get_secret_value(), *database.login(database.url))
    with suppress(PermissionError):  # opening it says so
        if not settings.history_file.exists():
            starter = "run" if settings.site else "centre"
            print(
                f"{settings.history_file}: no history yet; `bladewatch {starter}` starts one", file=sys.stderr
            )
            return None
    return settings.history_file


def _sites(connection: "Connection", settings: "Settings", site: str | None, switch: str | None) -> list[str]:
    """Those that the question is about."""
    from daemon.config.loading import suggest
    from storage import fleet, history

    sites = [settings.site] if settings.site else [row["site"] for row in fleet.site_states(connection)]
    if site is not None and site not in sites:
        raise InputError(f'--site: no site "{site}"; {suggest(site, sites)}')
    sites = sites if site is None else [site]
    if switch is None or switch in settings.switches:
        return sites
    known = history.known_switches(connection, sites)
    if having := [name for name in sites if switch in known[name]]:
        return having
    names = {*settings.switches, *(name for names in known.values() for name in names)}
    raise InputError(f'--switch: no switch "{switch}"; {suggest(switch, sorted(names))}')


def _states_at(
    connection: "Connection", settings: "Settings", site: str, at: datetime
) -> list[dict[str, object]]:
    from storage import fleet, history
    from storage.presence import MARK_S, last_alive

    if not settings.site:
        return fleet.states_at(connection, site, at)
    return history.states_at(
        connection, site, at, last_alive(settings.data_dir) + timedelta(seconds=2 * MARK_S)
    )


def _show_events(events: Iterable[Mapping[str, object]], of_fleet: tuple[str, ...], form: Export) -> None:
    if form is Export.TABLE:
        events = list(events)
        used = [name for name in WITNESS_COLUMNS if any(name in event for event in events)]
        show(events, (*of_fleet, *EVENT_COLUMNS, *used), form)
    else:
        show(events, EXPORTED_COLUMNS, form)
