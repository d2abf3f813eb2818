"""What a route can ask for."""

from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Depends, HTTPException, Query, Request

from daemon.web.bodies import Exact
from daemon.web.station import Station

if TYPE_CHECKING:
    from daemon.service.supervisor import Supervisor
else:
    Supervisor = Any  # the centre does without


async def _station(request: Request) -> Station:
    station: Station = request.app.state.station
    return station


AnyStation = Annotated[Station, Depends(_station)]


def _site_or_all(
    station: AnyStation, site: Annotated[Exact | None, Query(description="At the centre, which site.")] = None
) -> str | None:
    if site is not None and all(known.site != site for known in station.sites()):
        raise HTTPException(404, f'no site "{site}"')
    return site or station.site


AnySite = Annotated[str | None, Depends(_site_or_all)]


async def _one_site(site: AnySite) -> str:
    if site is None:
        raise HTTPException(422, "site: this is a centre, so name a site")
    return site


async def _supervisor(request: Request) -> Supervisor:
    supervisor: Supervisor = request.app.state.station.supervisor
    return supervisor


OneSite = Annotated[str, Depends(_one_site)]
Supervising = Annotated[Supervisor, Depends(_supervisor)]
