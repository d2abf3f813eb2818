"""The answer to each request: the request itself, with another cause of transmission.

An ASDU starts with its type, a count, the cause, the originator and two bytes of common address.
"""

from enum import IntEnum

INTERROGATION, TEST = 100, 107
COMMANDS = (*range(45, 52), *range(58, 65))
DECLINED = (*COMMANDS, 101, 103, 105)  # and counter interrogation, clock synchronisation, reset
WHOLE_STATION = b"\x14"
BROADCAST = 0xFFFF
SHORTEST_BYTES = 9
TEST_BIT, NEGATIVE_BIT, CAUSE_BITS = 0x80, 0x40, 0x3F


class Cause(IntEnum):
    ACTIVATION = 6
    CONFIRMATION = 7
    TERMINATION = 10
    REFUSAL = NEGATIVE_BIT | 7
    UNKNOWN_TYPE = NEGATIVE_BIT | 44
    UNKNOWN_CAUSE = NEGATIVE_BIT | 45
    UNKNOWN_STATION = NEGATIVE_BIT | 46


def answer(request: bytes, common_address: int) -> tuple[bytes, bool]:
    """The first answer, and whether the station's values are to follow it."""
    kind = request[0]
    if int.from_bytes(request[4:6], "little") not in (common_address, BROADCAST):
        return mirrored(request, Cause.UNKNOWN_STATION), False
    request = request[:4] + common_address.to_bytes(2, "little") + request[6:]
    if kind not in (INTERROGATION, TEST, *DECLINED):
        return mirrored(request, Cause.UNKNOWN_TYPE), False
    if request[2] & CAUSE_BITS != Cause.ACTIVATION:
        return mirrored(request, Cause.UNKNOWN_CAUSE), False
    general = kind == INTERROGATION and request[SHORTEST_BYTES:] == WHOLE_STATION
    return mirrored(request, Cause.CONFIRMATION if general or kind == TEST else Cause.REFUSAL), general


def mirrored(request: bytes, cause: Cause) -> bytes:
    return request[:2] + bytes([request[2] & TEST_BIT | cause]) + request[3:]


def originator(request: bytes) -> int:
    return request[3]
