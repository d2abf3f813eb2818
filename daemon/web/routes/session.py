"""Signing in and out."""

import logging
import time
from math import ceil
from threading import Lock

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, Field

from daemon.access.accounts import MAX_PASSWORD
from daemon.access.role import Role
from daemon.web.bodies import Body, Text
from daemon.web.needs import AnyStation
from daemon.web.roles import Viewer, cookie_name

log = logging.getLogger(__name__)
routes = APIRouter(tags=["session"])
_checking = Lock()  # a check takes much memory, and guesses in parallel would pass the limit


class Credentials(Body):
    name: Text
    password: str = Field(min_length=1, max_length=MAX_PASSWORD)


class Session(BaseModel):
    name: str | None = Field(description="null without accounts.")
    role: Role
    site: str | None = Field(description="null at the centre.")


@routes.get("/session")
async def session(actor: Viewer, station: AnyStation) -> Session:
    """Who is calling."""
    return Session(name=actor.name, role=actor.role, site=station.site)


@routes.post("/session")
def sign_in(body: Credentials, station: AnyStation, request: Request, response: Response) -> Session:
    """Signs in, and sets a cookie."""
    address = request.scope["client"][0]
    with _checking:
        now = time.monotonic()
        if wait_s := ceil(station.attempts.wait_s(address, body.name, now)):
            raise HTTPException(429, f"too many tries; wait {wait_s} s", {"Retry-After": str(wait_s)})
        if (holder := station.accounts.by_password(body.name, body.password)) is None:
            station.attempts.fail(address, body.name, now)
            log.warning("a sign-in from %s failed", address)  # a password is often typed as the name
            raise HTTPException(401, "wrong name or password")
    log.info("%s signed in from %s", holder.name, address)
    key, secure = station.sessions.begin(holder, now), request.scope["scheme"] == "https"
    response.set_cookie(cookie_name(station), key, secure=secure, httponly=True, samesite="strict")
    return Session(name=holder.name, role=holder.role, site=station.site)


@routes.delete("/session", status_code=204)
async def sign_out(station: AnyStation, request: Request, response: Response) -> None:
    """Ends the cookie's session."""
    station.sessions.end(request.cookies.get(cookie_name(station), ""))
    response.delete_cookie(cookie_name(station))
