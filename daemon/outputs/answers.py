"""What a site tells the centre: its heartbeat, and its answers to the centre's two questions."""

from collections import deque
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta

from pydantic import BaseModel, ConfigDict, Field

from daemon.outputs.inbox import Inbox, parse
from daemon.outputs.output import BATCH
from daemon.outputs.session import Message
from storage.digest import digest, listed
from storage.journal import Journal
from storage.records import Snapshot, plain, stamp

MAX_SEQ = 10**10
GRACE = timedelta(seconds=2)  # for the daemon to say itself that a switch has lapsed
MAX_WAITING = 100  # the centre asks again


class Range(BaseModel):
    model_config = ConfigDict(defer_build=True)

    epoch: str = Field(pattern=r"^[\w-]{1,64}$")
    first_seq: int = Field(ge=1, le=2 * MAX_SEQ)
    last_seq: int = Field(ge=1, le=2 * MAX_SEQ)


class StatesWanted(BaseModel):
    model_config = ConfigDict(defer_build=True)

    asked_at: str = Field(max_length=64)  # it comes back, and dates the answer by the centre's own clock
    whole: bool = True  # otherwise their digest will do


def heartbeat(snapshot: Snapshot | None) -> dict[str, object]:
    """Without a snapshot the site is still sending its backlog."""
    now = datetime.now(UTC)
    beat: dict[str, object] = {"online": True, "time": stamp(now)}
    if snapshot is None:
        return beat
    if any(
        state.lapsed(now - GRACE) for state in snapshot.states
    ):  # this thread outlives a main loop that hangs
        return beat | {"stuck": True}
    standing = digest((state.payload() for state in snapshot.states), snapshot.alarms)
    return beat | {"epoch": snapshot.epoch, "seq": snapshot.seq, "digest": standing}


class Answers:
    """They have topics of their own, so that no subscriber takes an old event for a new one."""

    def __init__(self, journal: Journal, inbox: Inbox) -> None:
        self._journal = journal
        self._root = f"bladewatch/{journal.site}"
        self._ranges: deque[Range] = deque(maxlen=MAX_WAITING)
        self._states_wanted: deque[StatesWanted] = deque(maxlen=1)
        commands = f"{self._root}/command"
        inbox.listen(
            "centre", {f"{commands}/refill": self._want_range, f"{commands}/states": self._want_states}
        )

    def due(self, snapshot: Snapshot) -> Iterator[Message]:
        if self._states_wanted:
            wanted = self._states_wanted.pop()
            answer = heartbeat(snapshot) | {"asked_at": wanted.asked_at}
            if wanted.whole:
                answer["states"] = [state.payload() for state in snapshot.states]
                answer["alarms"] = [
                    {k: plain(v) for k, v in one.items()} for one in snapshot.alarms if listed(one)
                ]
            yield f"{self._root}/answer/states", answer, False
        if self._ranges:
            yield f"{self._root}/answer/refill", self._refill(self._ranges.popleft()), False
            self._journal.nudge()  # there may be another

    def _refill(self, wanted: Range) -> dict[str, object]:
        """The answer holds all that the site has of the range that it names."""
        events = self._journal.of_epoch(wanted.epoch, wanted.first_seq, wanted.last_seq, BATCH)
        last_seq = events[-1]["seq"] if len(events) == BATCH else wanted.last_seq
        return wanted.model_dump() | {"last_seq": last_seq, "events": events}

    def _want_range(self, _: str, payload: bytes) -> None:
        self._ranges.append(parse(Range, payload))
        self._journal.nudge()

    def _want_states(self, _: str, payload: bytes) -> None:
        self._states_wanted.append(parse(StatesWanted, payload))
        self._journal.nudge()
