"""`bladewatch demo`."""

import signal
import sys
from contextlib import closing
from typing import Annotated

import typer

from daemon.cli.options import FormatOption
from daemon.cli.output import Format, show


def command(
    stay: Annotated[
        bool | None,
        typer.Option(help="Go on until Ctrl-C, as in a terminal; or end after 40 s, as in a pipe."),
    ] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Run the daemon and its console on a rendered yard, and show what an MQTT subscriber receives."""
    from daemon.demo.show import events

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the daemon is stopped too
    with closing(events(sys.stdout.isatty() if stay is None else stay)) as received:
        for topic, event in received:
            if form is Format.JSON:
                show([event], (), form)
            elif event["kind"] == "position":
                print(
                    f"{event['time']}  {topic}  {event['previous'] or 'first reading'} -> {event['position']}"
                )
            else:
                words = (event.get(key) for key in ("quality", "reason", "alarm", "action"))
                print(f"{event['time']}  {topic}   {' '.join(filter(None, words))}")
            sys.stdout.flush()
