"""`bladewatch history`."""

import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from enum import StrEnum
from typing import Annotated

import typer

from daemon.cli.options import ConfigOption, Export, parse_time, show
from daemon.errors import InputError

EVENT_COLUMNS = ("time", "seq", "kind", "switch", "position", "previous", "quality", "reason")
ALARM_COLUMNS = ("alarm", "subject", "action")
CSV_COLUMNS = (
    "id",
    "site",
    "epoch",
    "started_at",
    "confirmed_at",
    "while_unobserved",
    "verified",
    "confidence",
)
NOTE_COLUMNS = ("priority", "detail", "by", "why")
STATE_COLUMNS = ("switch", "position", "quality", "reason", "since")
TABLE_ROWS = 1000


class Kind(StrEnum):
    POSITION = "position"
    QUALITY = "quality"
    ALARM = "alarm"


def _time(meaning: str) -> object:
    return typer.Option(parser=parse_time, metavar="TIME", help=meaning)


def command(
    config: ConfigOption,
    switch: Annotated[str | None, typer.Option(help="Only this switch's position and quality.")] = None,
    kind: Annotated[Kind | None, typer.Option(help="Only this kind of event.")] = None,
    since: Annotated[datetime | None, _time("From this time, such as 2027-01-02T06:00Z.")] = None,
    until: Annotated[datetime | None, _time("Up to this time.")] = None,
    last: Annotated[int | None, typer.Option(min=1, max=10**12, help="Only the newest so many.")] = None,
    at: Annotated[datetime | None, _time("Every switch's state at this time, or `now`.")] = None,
    form: Annotated[Export, typer.Option("--format", help="A table shows the newest 1,000.")] = Export.TABLE,
) -> None:
    """Show the stored events, or the state at a time."""
    from daemon.config.loading import load, suggest
    from storage import history
    from storage.database import reading
    from storage.presence import MARK_S, last_alive

    if at and (kind or since or until or last):
        raise InputError("--at gives states, not events; leave out --kind, --since, --until and --last")
    settings = load(config, open_files=False).settings
    with suppress(PermissionError):  # opening it says so
        if not settings.history_file.exists():
            print(f"{settings.history_file}: no history yet; `bladewatch run` starts one", file=sys.stderr)
            return
    with reading(settings.history_file) as connection:
        if switch is not None and switch not in settings.switches:
            known = {*settings.switches, *history.stored_states(connection, settings.site)}
            if switch not in known:
                raise InputError(f'--switch: no switch "{switch}"; {suggest(switch, sorted(known))}')
        if at:
            if at > datetime.now(UTC) + timedelta(minutes=1):
                raise InputError("--at: that is in the future; a time without a zone is read as UTC")
            alive_until = last_alive(settings.data_dir) + timedelta(seconds=2 * MARK_S)
            states = history.states_at(connection, settings.site, at, alive_until)
            show((state for state in states if switch in (None, state["switch"])), STATE_COLUMNS, form)
            return
        if form is Export.TABLE:
            last = last or TABLE_ROWS
        events = history.find_events(
            connection, settings.site, switch=switch, kind=kind, since=since, until=until, last=last
        )
        extra = (*CSV_COLUMNS, *NOTE_COLUMNS) if form is Export.CSV else ()
        show(events, (*EVENT_COLUMNS, *ALARM_COLUMNS, *extra), form)
