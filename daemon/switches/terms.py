"""The closed lists of the public contract, and what a camera says of a pole."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Literal

LATE_S = 2.0  # a frame that is older than this when its turn comes is late


class Position(StrEnum):
    OPEN = auto()
    CLOSED = auto()
    INTERMEDIATE = auto()
    BAD = auto()


End = Literal["open", "closed"]
ENDS = (Position.OPEN, Position.CLOSED)


class Quality(StrEnum):
    GOOD = auto()
    QUESTIONABLE = auto()
    INVALID = auto()


class Reason(StrEnum):
    """Why the quality is not good."""

    STARTING = auto()
    STOPPED = auto()
    DAEMON_DOWN = auto()
    OUT_OF_SERVICE = auto()
    IN_TRAVEL = auto()
    CHATTER = auto()
    PROVISIONAL = auto()
    UNREADABLE = auto()
    VIEW_OBSCURED = auto()
    VIEW_MOVED = auto()
    VIEW_AWAY = auto()
    FROZEN = auto()
    LATE = auto()
    WAITING_FOR_KEYFRAME = auto()
    CAMERA_LOST = auto()
    CAMERA_REFUSED = auto()
    CAMERA_UNAUTHORISED = auto()
    DETECTOR_DOWN = auto()


@dataclass(frozen=True, slots=True)
class Sighting:
    """One pole in one frame."""

    at: float  # monotonic seconds
    position: Position | None  # None: not readable, for `reason`
    moving: bool = False  # the blade is not where it was in the frames before
    confidence: float = 0.0
    reason: Reason = Reason.UNREADABLE
