"""The roles. Each may do all that those before it may."""

from enum import StrEnum, auto


class Role(StrEnum):
    VIEWER = auto()
    OPERATOR = auto()
    ENGINEER = auto()

    def covers(self, other: "Role") -> bool:
        order = list(Role)
        return order.index(self) >= order.index(other)
