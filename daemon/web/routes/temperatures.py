"""What the thermal cameras measure."""

from datetime import UTC, datetime
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from daemon.web.bodies import Exact, Stamp, Time
from daemon.web.needs import AnyStation, OneSite, Supervising
from storage import trends

routes = APIRouter(tags=["temperatures"])


class Measured(BaseModel):
    part: str
    phase: str
    camera: str
    switch: str | None
    time: Stamp
    max_c: float | None
    ambient_c: float | None
    over_ambient_k: float | None
    over_phases_k: float | None
    grade: str | None
    valid_until: Stamp


class Series(BaseModel):
    name: str = Field(description="A phase, or `ambient`.")
    points: list[tuple[Stamp, float | None]] = Field(description="Times and degrees Celsius. null is a gap.")


@routes.get("/temperatures", response_model=list[Measured])
def temperatures(supervisor: Supervising) -> Any:
    """The latest reading of each phase of each part."""
    return supervisor.journal.temperatures()


@routes.get("/temperatures/trend")
def temperature_trend(station: AnyStation, site: OneSite, part: Exact, since: Time) -> list[Series]:
    """One part's temperatures up to now. Over a long span, the maximum of each of 200 stretches."""
    with station.connect() as connection:
        found = trends.trend(connection, site, part, since, datetime.now(UTC))
    return [Series(name=name, points=points) for name, points in found.items()]
