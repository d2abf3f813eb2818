"""`bladewatch demo`."""

import signal
import sys
from contextlib import closing

from daemon.cli.options import Format, FormatOption, show


def command(form: FormatOption = Format.TABLE) -> None:
    """Run the daemon on a rendered yard for 40 seconds, and show what an MQTT subscriber receives."""
    from daemon.demo.show import events

    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))  # so that the daemon is stopped too
    with closing(events()) as received:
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
