"""How things stand now."""

from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from daemon.switches.terms import Position, Quality, Reason
from daemon.web.bodies import Stamp
from daemon.web.needs import AnySite, AnyStation, OneSite
from daemon.web.station import SiteStatus, Station
from storage import browsing

routes = APIRouter(tags=["state"])


class AuxiliaryContact(BaseModel):
    contact: str
    time: str
    stale: bool


class SwitchState(BaseModel):
    switch: str
    position: Position | None = Field(description="Act on it only while the quality is good.")
    quality: Quality
    reason: str | None
    since: Stamp | None = Field(description="When it came to this position.")
    valid_until: Stamp | None
    last_seen_at: Stamp | None
    verified: bool = Field(description="This position has been taught.")
    kind: str | None = Field(None, description="disconnector or earthing. null at the centre.")
    cameras: list[str] = []
    parts: list[str] = Field([], description="Those of its parts that a thermal camera measures.")
    contact: AuxiliaryContact | None = None
    provisional: bool = Field(False, description="EMB-YOLO found it, and nobody has accepted it yet.")


class StandingAlarm(BaseModel):
    site: str
    alarm: str
    subject: str
    priority: str
    active: bool
    acknowledged: bool
    raised_at: Stamp
    detail: str | None
    shelved_until: Stamp | None


class CameraHealth(BaseModel):
    camera: str
    trouble: str | None = Field(description="Why it gives no usable pictures.")
    detail: str | None
    frame_age_s: float | None
    thermal: bool


class Overview(BaseModel):
    site: str
    time: Stamp
    online: bool = Field(description="false: the site is silent or stuck, and all its switches are invalid.")
    heard_at: Stamp | None
    last_event: int = Field(description="The newest event's number, from which the stream can go on.")
    switches: list[SwitchState]
    cameras: list[CameraHealth]
    alarms: list[StandingAlarm]


class SiteSummary(BaseModel):
    site: str
    online: bool
    heard_at: Stamp | None
    good: int = Field(0, description="Switches of this quality.")
    questionable: int = 0
    invalid: int = 0
    high: int = Field(0, description="Alarms of this priority that are listed and not shelved.")
    medium: int = 0
    low: int = 0


class Fleet(BaseModel):
    time: Stamp
    sites: list[SiteSummary]


@routes.get("/overview", response_model=Overview)
def overview(station: AnyStation, site: OneSite) -> dict[str, Any]:
    """A site's switches, cameras and alarms in one answer."""
    status = _status(station, site)
    head = {"site": site, "time": datetime.now(UTC), "online": status.online, "heard_at": status.heard_at}
    return head | {
        "last_event": station.last_number(),
        "switches": _states(station, status),
        "cameras": station.cameras(),
        "alarms": station.alarms(site),
    }


@routes.get("/states", response_model=list[SwitchState])
def states(station: AnyStation, site: OneSite) -> list[dict[str, Any]]:
    """Every switch's position and quality."""
    return _states(station, _status(station, site))


@routes.get("/alarms", response_model=list[StandingAlarm])
def alarms(station: AnyStation, site: AnySite) -> Any:
    """The alarms that are active, unacknowledged or shelved, the most urgent first."""
    return station.alarms(site)


@routes.get("/sites", response_model=Fleet)
def sites(station: AnyStation) -> dict[str, Any]:
    """Every site, with counts of its switches and alarms."""
    with station.connect() as connection:
        counts = browsing.fleet_counts(connection)
    rows = []
    for one in station.sites():
        count = counts.get(one.site, {})
        if not one.online:
            count[Quality.INVALID] = sum(count.pop(quality, 0) for quality in Quality)
        rows.append({"site": one.site, "online": one.online, "heard_at": one.heard_at, **count})
    return {"time": datetime.now(UTC), "sites": rows}


def _status(station: Station, site: str) -> SiteStatus:
    return next(one for one in station.sites() if one.site == site)


def _states(station: Station, status: SiteStatus) -> list[dict[str, Any]]:
    """A stuck daemon lowers no quality itself."""
    lapsed = {} if status.online else {"quality": Quality.INVALID, "reason": Reason.DAEMON_DOWN}
    details = station.details(status.site)
    return [
        {name: getattr(state, name) for name in state.__slots__}
        | {**details.get(state.switch, {}), **({} if state.quality == Quality.INVALID else lapsed)}
        for state in station.states(status.site)
    ]
