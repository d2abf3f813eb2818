"""The event for a point-to-point check."""

from daemon.clock import Moment
from daemon.switches.terms import Position
from daemon.switches.yard import Yard
from daemon.witness.naming import bay_named
from storage.records import Draft


def draft_test(yard: Yard, switch: str, position: Position, moment: Moment, **note: str) -> Draft:
    """It has no `switch`, `position` or `quality`, so a program that knows nothing of tests finds none."""
    bay_named(yard, switch)
    details = {"test": True, "subject": switch, "test_position": position}
    return Draft("test", moment.wall, details | {"by": note.get("by"), "why": note.get("why")})
