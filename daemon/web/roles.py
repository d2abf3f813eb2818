"""Who is calling, and whether their role allows it."""

import secrets
import time
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Security
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from daemon.access.role import Role
from daemon.web.bodies import Signed
from daemon.web.guard import is_local
from daemon.web.station import Station
from storage.changes import record_change

_BEARER = HTTPBearer(auto_error=False, scheme_name="token", description="From `bladewatch account token`.")


@dataclass(frozen=True, slots=True)
class Actor:
    name: str | None  # None for someone at the machine itself, who says who they are
    role: Role
    address: str
    data_dir: Path

    def sign(self, body: Signed) -> dict[str, str]:
        """The author and any reason."""
        if (by := self.name or body.by) is None:
            raise HTTPException(422, "by: say who does this")
        return {"by": by} | ({"why": body.why} if body.why else {})

    def record(self, action: str, note: Mapping[str, str], **details: object) -> None:
        known = {"signed_in": self.name is not None, "address": self.address}
        record_change(self.data_dir, action, **note, **known, details=details)


def cookie_name(station: Station) -> str:
    """A browser shares cookies among a host's ports."""
    return f"bladewatch-{station.http.listen.port}"


def identify(request: Request) -> Actor | None:
    station: Station = request.app.state.station
    accounts, address = station.accounts, request.scope["client"][0]
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    holders = accounts.holders()
    if not holders or (token and _is_key(token, accounts.command_key())):
        return Actor(None, Role.ENGINEER, address, station.data_dir) if is_local(request) else None
    if scheme.lower() == "bearer":
        holder = accounts.by_token(token)
    else:
        holder = station.sessions.use(request.cookies.get(cookie_name(station), ""), time.monotonic())
    if holder is None or holders.get(holder.name) != holder:  # a new password or role ends its sessions
        return None
    return Actor(holder.name, holder.role, address, station.data_dir)


def _is_key(token: str, key: str | None) -> bool:
    return key is not None and secrets.compare_digest(token.encode(), key.encode())


def _at_least(role: Role) -> Callable[..., Awaitable[Actor]]:
    async def check(
        request: Request, _: Annotated[HTTPAuthorizationCredentials | None, Security(_BEARER, scopes=[role])]
    ) -> Actor:
        if (actor := identify(request)) is None:
            raise HTTPException(401, "sign in, or send a token", {"WWW-Authenticate": "Bearer"})
        if not actor.role.covers(role):
            raise HTTPException(403, f"this needs the role {role}, and yours is {actor.role}")
        return actor

    return check


VIEWING = Depends(_at_least(Role.VIEWER))
Viewer = Annotated[Actor, VIEWING]
Operator = Annotated[Actor, Depends(_at_least(Role.OPERATOR))]
Engineer = Annotated[Actor, Depends(_at_least(Role.ENGINEER))]
