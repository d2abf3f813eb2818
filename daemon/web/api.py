"""Puts the API together. `python -m daemon.web.api` prints its OpenAPI file."""

import json
from collections.abc import Iterable
from importlib import import_module
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import SQLAlchemyError

from daemon.errors import InputError
from daemon.web.bodies import Problem
from daemon.web.roles import VIEWING
from daemon.web.routes import session
from daemon.web.station import Station
from storage.database import describe
from storage.errors import StorageError

PREFIX = "/api/v1"
EVERYWHERE = ("state", "history")
AT_A_SITE = ("alarms", "evidence", "cameras", "switches", "lessons", "review", "witness", "temperatures")
PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "Refused. The status codes are in the manual."},
    503: {"model": Problem, "description": "The history or the data folder cannot be used just now."},
}


def build_for(station: Station) -> FastAPI:
    app = _build((*EVERYWHERE, *AT_A_SITE) if station.site else EVERYWHERE)
    app.state.station = station
    return app


def description() -> dict[str, Any]:
    return _build((*EVERYWHERE, *AT_A_SITE)).openapi()


def _build(topics: Iterable[str]) -> FastAPI:
    app = FastAPI(
        title="Bladewatch",
        version="1",
        openapi_url=f"{PREFIX}/openapi.json",
        docs_url=None,  # the stock documentation pages load from a CDN
        redoc_url=None,
        redirect_slashes=False,
        responses=PROBLEMS,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            InputError: _refuse,
            RequestValidationError: _reject,
            StorageError: _excuse,
            SQLAlchemyError: _excuse,
            OSError: _excuse,
        },
    )
    app.include_router(session.routes, prefix=PREFIX)
    for topic in topics:
        routes = import_module(f"daemon.web.routes.{topic}").routes
        app.include_router(routes, prefix=PREFIX, dependencies=[VIEWING])
    return app


async def _refuse(_: Request, error: InputError) -> Response:
    return JSONResponse({"detail": str(error)}, 409)


async def _reject(_: Request, error: RequestValidationError) -> Response:
    """The stock answer quotes the input, which may be a password, or no valid text."""
    problems = (f"{p['loc'][-1]}: {p['msg'].removeprefix('Value error, ')}" for p in error.errors())
    return JSONResponse({"detail": "; ".join(problems).encode(errors="replace").decode()}, 422)


async def _excuse(_: Request, error: Exception) -> Response:
    return JSONResponse({"detail": describe(error)}, 503)


if __name__ == "__main__":
    print(json.dumps(description(), indent=1))
