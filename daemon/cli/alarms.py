"""`bladewatch alarms`: a client of the running daemon's API."""

from datetime import datetime
from typing import Annotated

import typer

from daemon.alarms.kinds import Alarm
from daemon.cli.api import call
from daemon.cli.options import ByOption, ConfigOption, FormatOption, WhyOption, parse_time
from daemon.cli.output import Format, show

COLUMNS = ("priority", "alarm", "subject", "active", "acknowledged", "raised_at", "shelved_until", "detail")

command = typer.Typer(help="List, acknowledge and shelve the running daemon's alarms.", no_args_is_help=True)

AlarmArgument = Annotated[Alarm, typer.Argument(metavar="ALARM", help="Its type, such as camera_lost.")]
SubjectArgument = Annotated[str, typer.Argument(help="The switch or camera that it is about.")]


@command.command("list")
def listed(config: ConfigOption, form: FormatOption = Format.TABLE) -> None:
    """Show the alarms that are active, unacknowledged or shelved."""
    show(call(config, "alarms"), COLUMNS, form)


@command.command()
def acknowledge(
    alarm: AlarmArgument, subject: SubjectArgument, config: ConfigOption, by: ByOption, why: WhyOption = None
) -> None:
    """Say that someone has seen an alarm."""
    call(config, "alarms/acknowledge", alarm=alarm, subject=subject, by=by, why=why)


@command.command()
def shelve(
    alarm: AlarmArgument,
    subject: SubjectArgument,
    config: ConfigOption,
    by: ByOption,
    why: WhyOption,
    until: Annotated[datetime, typer.Option(parser=parse_time, metavar="TIME", help="When it comes back.")],
) -> None:
    """Set an alarm aside until a time."""
    call(config, "alarms/shelve", alarm=alarm, subject=subject, by=by, why=why, until=until.isoformat())


@command.command()
def unshelve(
    alarm: AlarmArgument, subject: SubjectArgument, config: ConfigOption, by: ByOption, why: WhyOption = None
) -> None:
    """End a shelving early."""
    call(config, "alarms/unshelve", alarm=alarm, subject=subject, by=by, why=why)
