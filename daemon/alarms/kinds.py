"""The closed lists of alarms, priorities and actions."""

from enum import StrEnum, auto


class Priority(StrEnum):
    HIGH = auto()
    MEDIUM = auto()
    LOW = auto()


class Action(StrEnum):
    RAISED = auto()
    CLEARED = auto()
    ACKNOWLEDGED = auto()
    SHELVED = auto()
    UNSHELVED = auto()


class Alarm(StrEnum):
    # About a switch
    POLE_DISCREPANCY = auto()
    TRAVEL_TIMEOUT = auto()
    POLE_UNSEEN = auto()
    CHATTER = auto()
    SWITCH_UNREADABLE = auto()
    OUT_OF_SERVICE = auto()
    CONTACT_MISMATCH = auto()
    CONTACT_STALE = auto()
    # About a camera
    CAMERA_LOST = auto()
    VIEW_MOVED = auto()
    VIEW_OBSCURED = auto()
    NO_TEMPERATURES = auto()
    # About a part that a thermal camera measures
    HOT_SPOT = auto()
    # About the daemon, each with a fixed subject
    STORAGE_TROUBLE = auto()
    HISTORY_DAMAGED = auto()
    DATABASE_TROUBLE = auto()
    BROKER_TROUBLE = auto()
    REDIS_TROUBLE = auto()
    MASTER_LOST = auto()
    DETECTOR_TROUBLE = auto()
    CLOCK_TROUBLE = auto()
    CONFIG_REJECTED = auto()

    @property
    def priority(self) -> Priority:
        return Priority.HIGH if self in _HIGH else Priority.LOW if self in _LOW else Priority.MEDIUM


_HIGH = {
    Alarm.POLE_DISCREPANCY,
    Alarm.TRAVEL_TIMEOUT,
    Alarm.POLE_UNSEEN,
    Alarm.CONTACT_MISMATCH,
    Alarm.HOT_SPOT,
    Alarm.STORAGE_TROUBLE,
    Alarm.DETECTOR_TROUBLE,
}
_LOW = {
    Alarm.OUT_OF_SERVICE,
    Alarm.CONTACT_STALE,
    Alarm.REDIS_TROUBLE,
    Alarm.DATABASE_TROUBLE,
    Alarm.CLOCK_TROUBLE,
    Alarm.CONFIG_REJECTED,
}

OF_SWITCHES = (
    Alarm.POLE_DISCREPANCY,
    Alarm.TRAVEL_TIMEOUT,
    Alarm.POLE_UNSEEN,
    Alarm.CHATTER,
    Alarm.SWITCH_UNREADABLE,
    Alarm.CONTACT_MISMATCH,
    Alarm.CONTACT_STALE,
)
OF_CAMERAS = (Alarm.CAMERA_LOST, Alarm.VIEW_MOVED, Alarm.VIEW_OBSCURED)
FIXED_SUBJECTS = {
    Alarm.STORAGE_TROUBLE: "history",
    Alarm.HISTORY_DAMAGED: "history",
    Alarm.DATABASE_TROUBLE: "postgresql",
    Alarm.BROKER_TROUBLE: "mqtt",
    Alarm.REDIS_TROUBLE: "redis",
    Alarm.DETECTOR_TROUBLE: "detector",
    Alarm.CLOCK_TROUBLE: "clock",
    Alarm.CONFIG_REJECTED: "config",
}
