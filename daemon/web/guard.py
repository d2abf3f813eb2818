"""Turns away other sites' pages, and other machines unless there are accounts and TLS."""

from ipaddress import ip_address

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from daemon.web.station import Station
from storage.errors import StorageError

MAX_REQUEST_BYTES = 64_000
PUBLIC = ("/healthz", "/metrics")
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip")
HEADERS = [
    (
        "Content-Security-Policy",
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("Cross-Origin-Opener-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "private, no-cache"),
]

Refusal = tuple[int, str]


class Guard:
    def __init__(self, app: ASGIApp, station: Station) -> None:
        self._app = app
        self._station = station

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            refusal = self._refusal(Request(scope))
        except StorageError as error:
            refusal = 503, str(error) if is_local(Request(scope)) else "the accounts cannot be read"
        answer = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await answer(scope, receive, send)

    def _refusal(self, request: Request) -> Refusal | None:
        headers, path = request.headers, request.scope["path"]
        if "transfer-encoding" in headers:
            return 411, "send a Content-Length"
        if int(headers.get("content-length", 0)) > MAX_REQUEST_BYTES:
            return 413, f"the request is over the limit of {MAX_REQUEST_BYTES:,} bytes"
        secure, local = request.scope["scheme"] == "https", is_local(request)
        # A page that has pointed its own name at this machine gives that name as the host.
        host = headers.get("host", "")
        by_address = (host.rpartition(":")[0] or host).strip("[]") in (
            request.scope["server"][0],
            "localhost",
        )
        rebound = 403, "without accounts, call it by its IP address or as localhost, and through no proxy"
        if path in PUBLIC:
            from_browser = "accept-language" in headers or "origin" in headers  # no script can drop both
            return rebound if from_browser and local and not (by_address or secure) else None
        has_accounts = bool(self._station.accounts.holders())
        if not local and not (has_accounts and secure):
            return 403, "other machines need accounts and TLS; see `bladewatch account`, and http.cert_file"
        if not has_accounts and (not by_address or any(name in headers for name in PROXY_HEADERS)):
            return rebound
        own_origin = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        own_page = headers.get("sec-fetch-site") in (None, "none", "same-origin")
        if not own_origin or not (own_page or path == "/"):  # any page may link to the console
            return 403, "it answers no page of another site"
        return None


def is_local(request: Request) -> bool:
    client, server = request.scope["client"][0], request.scope["server"][0]
    return bool(client == server or ip_address(client).is_loopback)
