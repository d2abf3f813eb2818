"""Made-up events for the history's tests."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from storage.journal import Journal
from storage.records import Draft

NOON = datetime(2027, 1, 2, 12, tzinfo=UTC)


def noon(seconds):
    return NOON + timedelta(seconds=seconds)


def draft(seconds, position="closed", quality="good", kind="position", switch="021", **more):
    time = noon(seconds)
    details = {"switch": switch, "position": position, "quality": quality, "reason": None, "since": time}
    return Draft(kind, time, details | {"valid_until": noon(seconds + 30), "verified": False} | more)


@contextmanager
def journal(folder):
    opened = Journal(folder / "history.db", "yard")
    opened.follow("test", from_start=True)
    opened.thread.start()
    try:
        yield opened
    finally:
        opened.close()


def record(opened, *drafts):
    """Returns every released event."""
    opened.record(drafts)
    opened.flush(10)
    events, number = [], 0
    while numbered := opened.after(number, 100):
        events += [event for _, event in numbered]
        number = numbered[-1][0]
    return events
