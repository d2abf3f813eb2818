"""What each point shows."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from hat.drivers import iec104

from daemon.config.iec104 import Iec104
from daemon.switches.terms import Position, Quality, Reason
from storage.records import OF_STATE, Event, Snapshot, Temperature

DEADBAND_K = 0.5
DOUBLE = {
    Position.OPEN: iec104.DoubleValue.OFF,
    Position.CLOSED: iec104.DoubleValue.ON,
    Position.INTERMEDIATE: iec104.DoubleValue.INTERMEDIATE,
    Position.BAD: iec104.DoubleValue.FAULT,
    None: iec104.DoubleValue.INTERMEDIATE,
}
SOUND = iec104.IndicationQuality(invalid=False, not_topical=False, substituted=False, blocked=False)
MADE_UP = SOUND._replace(invalid=True, substituted=True)
UNKNOWN = {"position": None, "quality": Quality.INVALID, "reason": None, "verified": False}

Value = tuple[int, iec104.Data]  # with its address


class Points:
    def __init__(self, settings: Iec104) -> None:
        self._settings = settings
        self._zone = ZoneInfo(settings.time_zone)

    def of_event(self, event: Event) -> Iterator[Value]:
        if event["kind"] in OF_STATE:
            yield from self._of_switch(event["switch"], event)
        elif event["kind"] == "alarm" and (
            address := self._settings.alarms.get(event["alarm"], {}).get(event["subject"])
        ):
            yield address, _alarm(event)

    def of_test(self, event: Event, shown: Mapping[int, iec104.Data]) -> Iterator[Value]:
        """Many masters ignore the test bit, so the real point is only flagged, and keeps its value."""
        if address := self._settings.tests.get(event["subject"]):
            yield address, iec104.DoubleData(DOUBLE[event["test_position"]], SOUND._replace(substituted=True))
        if address := self._settings.positions.get(event["subject"]):
            yield (
                address,
                iec104.DoubleData(shown[address].value if address in shown else DOUBLE[None], MADE_UP),
            )

    def of_snapshot(self, snapshot: Snapshot, now: datetime) -> Iterator[Value]:
        """Every point but those for tests."""
        settings = self._settings
        states = {state.switch: state for state in snapshot.states}
        for switch in settings.positions | settings.verified:
            state = states.get(switch)
            known = {key: getattr(state, key) for key in UNKNOWN} if state else UNKNOWN
            lapsed = state and state.lapsed(now)  # the main loop is stuck
            yield from self._of_switch(switch, known | {"quality": Quality.INVALID} if lapsed else known)
        alarms = {(one["alarm"], one["subject"]): one for one in snapshot.alarms}
        for alarm, addresses in settings.alarms.items():
            yield from (
                (address, _alarm(alarms.get((alarm, name), {}))) for name, address in addresses.items()
            )
        measured = {(one.part, one.phase): one for one in snapshot.temperatures if one.valid_until >= now}
        for part, addresses in settings.temperatures.items():
            yield from (
                (address, _degrees(measured.get((part, name)))) for name, address in addresses.items()
            )

    def time_tag(self, time: datetime, *, trusted: bool = True) -> iec104.Time:
        """The library's own conversion goes by the machine's zone."""
        local = time.astimezone(self._zone)
        return iec104.Time(
            size=iec104.TimeSize.SEVEN,
            milliseconds=1000 * local.second + local.microsecond // 1000,
            invalid=not trusted,
            substituted=False,
            minutes=local.minute,
            summer_time=bool(local.dst()),
            hours=local.hour,
            day_of_week=local.isoweekday(),
            day_of_month=local.day,
            months=local.month,
            years=local.year % 100,
        )

    def _of_switch(self, switch: str, state: Mapping[str, Any]) -> Iterator[Value]:
        quality = SOUND._replace(
            invalid=state["quality"] == Quality.INVALID,
            not_topical=state["quality"] != Quality.GOOD,
            blocked=state["reason"] == Reason.OUT_OF_SERVICE,
        )
        if address := self._settings.positions.get(switch):
            yield address, iec104.DoubleData(DOUBLE[state["position"]], quality)
        if address := self._settings.verified.get(switch):
            flags = SOUND._replace(invalid=quality.invalid)
            yield address, iec104.SingleData(iec104.SingleValue(int(state["verified"])), flags)


def differs(data: iec104.Data, before: iec104.Data | None) -> bool:
    if isinstance(data, iec104.FloatingData) and before and data.quality == before.quality:
        return bool(abs(data.value.value - before.value.value) >= DEADBAND_K)
    return bool(data != before)


def _alarm(standing: Mapping[str, Any]) -> iec104.Data:
    quality = SOUND._replace(blocked=bool(standing.get("shelved_until")))
    return iec104.SingleData(iec104.SingleValue(int(standing.get("active", False))), quality)


def _degrees(temperature: Temperature | None) -> iec104.Data:
    max_c = temperature.max_c if temperature else None
    quality = iec104.MeasurementQuality(**SOUND._replace(invalid=max_c is None)._asdict(), overflow=False)
    return iec104.FloatingData(iec104.FloatingValue(max_c or 0.0), quality)
