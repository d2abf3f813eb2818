"""The settings of the IEC 60870-5-104 outstation, and the points that they name."""

from collections.abc import Iterator
from ipaddress import ip_address
from typing import Annotated, Literal, NamedTuple
from zoneinfo import ZoneInfo

from pydantic import AfterValidator, BeforeValidator, Field

from daemon.config.table import Table
from daemon.config.values import Listen, Name

Meaning = Literal["position", "verified", "test", "alarm", "temperature"]


def _group(value: object) -> list[str]:
    members = value if isinstance(value, list) and value else [value]
    try:
        return [str(ip_address(str(member))) for member in members]
    except ValueError:
        raise ValueError('write an IP address in quotes, such as "192.0.2.10", or a list of them') from None


def _zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError('no such zone on this machine; write one such as "UTC" or "Asia/Shanghai"') from None
    return name


Addresses = dict[Name, Annotated[int, Field(ge=1, le=0xFFFFFF)]]


class Point(NamedTuple):
    address: int
    meaning: Meaning
    names: tuple[str, ...]  # a switch; an alarm and its subject; or a part and its phase
    table: str

    @property
    def key(self) -> tuple[str, ...]:
        return ("iec104", self.table, *self.names)


class Iec104(Table):
    listen: Listen = Field(
        "127.0.0.1:2404", validate_default=True, description="The address and port that masters connect to."
    )
    masters: list[Annotated[list[str], BeforeValidator(_group)]] = Field(
        min_length=1,
        max_length=8,
        description="The IP addresses that may connect. A list within the list is one redundant group.",
    )
    common_address: int = Field(ge=1, le=0xFFFE, description="The station's ASDU address.")
    time_zone: Annotated[str, AfterValidator(_zone)] = Field("UTC", description="The zone of the time tags.")
    tagged_interrogation: bool = Field(
        False, description="Answer an interrogation with time tags, for a master that gives a point one type."
    )
    positions: Addresses = Field({}, description="The address of each switch's position, a double point.")
    verified: Addresses = Field({}, description="The address of each switch's `verified`, a single point.")
    tests: Addresses = Field({}, description="The address for each switch's tests, a double point.")
    alarms: dict[str, Addresses] = Field(
        {}, description="By alarm, then subject, the address of a single point."
    )
    temperatures: dict[Name, Addresses] = Field(
        {}, description="By part, then phase, the address of a measured value."
    )

    def points(self) -> Iterator[Point]:
        flat: dict[Meaning, str] = {"position": "positions", "verified": "verified", "test": "tests"}
        for meaning, table in flat.items():
            yield from (
                Point(address, meaning, (name,), table) for name, address in getattr(self, table).items()
            )
        nested: dict[Meaning, str] = {"alarm": "alarms", "temperature": "temperatures"}
        for meaning, table in nested.items():
            for outer, addresses in getattr(self, table).items():
                yield from (
                    Point(address, meaning, (outer, name), table) for name, address in addresses.items()
                )
