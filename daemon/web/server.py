"""Serves `/healthz`, `/metrics` and the API from a thread."""

import socket
import threading

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from daemon.alarms.kinds import Alarm
from daemon.clock import Moment
from daemon.errors import InputError
from daemon.service.supervisor import Supervisor
from daemon.web import alarms
from daemon.web.guard import Guard

NO_FAULT = (Alarm.OUT_OF_SERVICE, Alarm.POLE_DISCREPANCY, Alarm.TRAVEL_TIMEOUT, Alarm.CHATTER)


def serve(supervisor: Supervisor, listener: socket.socket) -> None:
    config = uvicorn.Config(
        Guard(build(supervisor)),
        log_config=None,
        log_level="error",
        lifespan="off",
        ws="none",
        proxy_headers=False,
    )
    threading.Thread(target=uvicorn.Server(config).run, args=[[listener]], name="http", daemon=True).start()


def build(supervisor: Supervisor) -> FastAPI:
    # The stock documentation pages load from a CDN.
    app = FastAPI(title="Bladewatch", docs_url=None, redoc_url=None, openapi_url="/api/v1/openapi.json")
    app.include_router(alarms.router(supervisor), prefix="/api/v1")
    scraping = threading.Lock()

    @app.exception_handler(InputError)
    def refuse(_: Request, error: InputError) -> Response:
        return JSONResponse({"detail": str(error)}, 409)

    @app.exception_handler(RequestValidationError)
    def reject(_: Request, error: RequestValidationError) -> Response:
        # The stock answer quotes the input, and fails where that is not valid text.
        problems = (f"{problem['loc'][-1]!a}: {problem['msg']}" for problem in error.errors())
        return JSONResponse({"detail": "; ".join(problems)}, 422)

    @app.get("/healthz")
    def health() -> Response:
        """503 if the daemon itself is stuck. `degraded` names what else is wrong."""
        if not supervisor.making_progress():
            return JSONResponse({"status": "stuck", "problems": []}, 503)
        with supervisor.lock:
            active = [key for key in supervisor.desk.board.active() if key[0] not in NO_FAULT]
        problems = [{"alarm": alarm, "subject": subject} for alarm, subject in active]
        return JSONResponse({"status": "degraded" if problems else "ok", "problems": problems})

    @app.get("/metrics")
    def metrics() -> Response:
        journal = supervisor.journal
        backlogs = {output.name: journal.backlog(output.name) for output in supervisor.outputs}
        with scraping:
            with supervisor.lock:
                moment = Moment.present()
                active = [alarm.priority for alarm, _ in supervisor.desk.board.active()]
                states = supervisor.yard.states(moment)
                supervisor.metrics.set_gauges(
                    states, active, backlogs | {"sqlite": journal.unsaved}, moment.now
                )
            return Response(generate_latest(supervisor.metrics.registry), media_type=CONTENT_TYPE_LATEST)

    return app
