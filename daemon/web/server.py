"""Serves `/healthz`, `/metrics`, the console's files and the API from a thread."""

import socket
import threading
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import uvicorn
from prometheus_client import CONTENT_TYPE_LATEST
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from daemon.web.guard import HEADERS, Guard
from daemon.web.station import Station

if TYPE_CHECKING:
    from daemon.service.supervisor import Supervisor

STATIC = Path(__file__).with_name("static")


def serve(supervisor: "Supervisor", listener: socket.socket) -> None:
    from daemon.web.site import SiteStation  # the centre does without

    start(SiteStation(supervisor), listener)


def start(station: Station, listener: socket.socket) -> None:
    config = uvicorn.Config(
        build(station),
        log_config=None,
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
        server_header=False,
        headers=HEADERS,
        ssl_certfile=station.http.cert_file,
        ssl_keyfile=station.http.key_file,
    )
    threading.Thread(target=uvicorn.Server(config).run, args=[[listener]], name="http", daemon=True).start()


def build(station: Station) -> ASGIApp:
    def health(_: Request) -> Response:
        found = station.health()
        return JSONResponse(asdict(found), 503 if found.status == "stuck" else 200)

    def metrics(_: Request) -> Response:
        return Response(station.metrics(), media_type=CONTENT_TYPE_LATEST)

    @cache
    def build_api() -> ASGIApp:
        """Most sites are unmanned, and are spared its memory and start-up time until someone calls."""
        from daemon.web.api import build_for

        return build_for(station)

    async def api(scope: Scope, receive: Receive, send: Send) -> None:
        app = build_api() if build_api.cache_info().currsize else await run_in_threadpool(build_api)
        await app({**scope, "root_path": ""}, receive, send)

    routes = [
        Route("/healthz", health),
        Route("/metrics", metrics),
        Mount("/api", api),
        Mount("/", StaticFiles(directory=STATIC, html=True)),
    ]
    return Guard(Starlette(routes=routes), station)
