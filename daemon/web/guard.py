"""The API has no accounts, so it answers only programs on this machine, and no web page."""

from ipaddress import ip_address

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

MAX_REQUEST_BYTES = 64_000
PUBLIC = ("/healthz", "/metrics")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = _refusal(Request(scope))
        answer = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await answer(scope, receive, send)


def _refusal(request: Request) -> tuple[int, str] | None:
    headers = request.headers
    if "transfer-encoding" in headers:
        return 411, "send a Content-Length"
    if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
        return 413, f"the request is over the limit of {MAX_REQUEST_BYTES:,} bytes"
    if request.scope["path"] in PUBLIC:
        return None
    client, server = request.scope["client"][0], request.scope["server"][0]
    if client != server and not ip_address(client).is_loopback:
        return 403, "the API answers only on the daemon's own machine"
    # A browser names the page's origin. A page that has pointed its own name here names that as the host.
    host = headers.get("host", "").rpartition(":")[0].strip("[]") or headers.get("host")
    if "origin" in headers or host not in (server, "localhost"):
        return 403, "the API answers no web page; call it by its IP address"
    return None
