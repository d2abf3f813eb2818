"""Finds the switch that a person or a program has named."""

from daemon.config.loading import suggest
from daemon.errors import InputError
from daemon.switches.yard import Bay, Yard


def bay_named(yard: Yard, switch: str) -> Bay:
    if (bay := yard.bays.get(switch)) is None:
        raise InputError(f'no switch "{switch}"; {suggest(switch, yard.bays)}')
    return bay
