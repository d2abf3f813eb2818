"""Cameras: their health and pictures, and adding one."""

import time
from base64 import b64encode
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

from fastapi import APIRouter, Query
from pydantic import BaseModel, BeforeValidator, Field, SecretStr, model_validator

from daemon import workbench
from daemon.cameras.stills import PoleSight, Still
from daemon.config.editing import Entry
from daemon.config.loading import suggest
from daemon.config.passwords import PasswordSwap
from daemon.config.plan import CameraPlan
from daemon.config.settings import Camera
from daemon.config.values import url_of
from daemon.errors import InputError
from daemon.service.errands import errand
from daemon.service.supervisor import Supervisor
from daemon.web.bodies import PRINTABLE, Body, Exact, NewName, Signed, Text
from daemon.web.needs import AnyStation, Supervising
from daemon.web.roles import Engineer
from daemon.web.routes.state import CameraHealth
from daemon.web.saving import check_replacing, save

STILL_PATIENCE_S = 4.0

routes = APIRouter(tags=["cameras"])


def _network_url(url: object) -> SecretStr:
    """Never a path, which would show any picture or video on the box."""
    if not isinstance(url, str) or not url.strip().isprintable() or len(url) > 2000:
        raise ValueError("write a URL of up to 2,000 printable characters")
    return url_of("rtsp", "rtsps", "http", "https")(url)


class Connection(Body):
    url: Annotated[SecretStr, BeforeValidator(_network_url)] = Field(description="rtsp(s):// or http(s)://")
    username: Text | None = None
    password: str | None = Field(None, min_length=1, max_length=500, pattern=PRINTABLE, repr=False)

    @model_validator(mode="after")
    def _whole_login(self) -> Self:
        if self.password and not self.source.login(self.url)[0]:
            raise ValueError("a password needs its username")
        return self

    @property
    def source(self) -> Camera:
        password = SecretStr(self.password) if self.password else None
        return Camera.model_construct(url=self.url, username=self.username, password=password)


class NewCamera(Connection, Signed):
    camera: NewName
    replace: bool = Field(False, description="Changes an existing camera. Its old login is never reused.")


class OfCamera(Signed):
    camera: Exact


class ViewAcceptance(OfCamera):
    preset: Exact | None = None


class SeenPole(BaseModel):
    switch: str
    pole: str
    regions: list[tuple[float, float, float, float]] = Field(description="Its region, then any sweep.")
    position: str | None
    reason: str | None
    scores: dict[str, float]


class Picture(BaseModel):
    id: str
    age_s: float
    width: int
    height: int
    jpeg: str | None = Field(description="Base64. null if the caller has it already.")
    poles: list[SeenPole]


@routes.get("/cameras", response_model=list[CameraHealth])
def cameras(station: AnyStation) -> Any:
    """Each camera's health."""
    return station.cameras()


@routes.get("/cameras/picture")
def picture(
    supervisor: Supervising,
    camera: Exact,
    unless: Annotated[Exact | None, Query(description="The `id` of a picture that the caller has.")] = None,
) -> Picture:
    """The last picture that the daemon judged, with what it read there."""
    return _picture(latest_still(supervisor, camera), unless)


@routes.post("/cameras/test")
def test_camera(body: Connection, _: Engineer, supervisor: Supervising) -> Picture:
    """Takes one picture from a camera that is not yet saved."""
    plan = CameraPlan(address_of(body.source), body.source, (), 0, supervisor.config.settings.data_dir)
    return _picture(errand(workbench.try_camera, plan), None)


@routes.post("/cameras", status_code=204)
def save_camera(body: NewCamera, actor: Engineer, supervisor: Supervising) -> None:
    """Writes a camera to the site's file, and its password to a file of its own."""
    note, address = actor.sign(body), address_of(body.source)
    username, password = body.source.login(body.url)
    parts = urlsplit(body.url.get_secret_value())
    url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    with PasswordSwap(supervisor.config.path, body.camera) as swap:

        def change(entry: Entry | None) -> Entry:
            check_replacing("camera", body.camera, entry, body.replace)
            new = {"url": url, "username": username, "password_file": swap.replace(entry, password)}
            return {key: value for key, value in ((entry or {}) | new).items() if value is not None}

        def saved() -> None:
            swap.commit()
            actor.record("save_camera", note, camera=body.camera, address=address)

        save(supervisor, "cameras", body.camera, change, saved)


@routes.post("/cameras/remove", status_code=204)
def remove_camera(body: OfCamera, actor: Engineer, supervisor: Supervising) -> None:
    """Takes a camera that no switch uses out of the site's file."""
    note = actor.sign(body)
    with PasswordSwap(supervisor.config.path, body.camera) as swap:

        def change(entry: Entry | None) -> None:
            check_replacing("camera", body.camera, entry, True)
            swap.replace(entry, None)

        def saved() -> None:
            swap.commit()
            actor.record("remove_camera", note, camera=body.camera)

        save(supervisor, "cameras", body.camera, change, saved)


@routes.post("/cameras/accept-view", status_code=204)
def accept_view(body: ViewAcceptance, actor: Engineer, supervisor: Supervising) -> None:
    """Accepts what a camera shows now as its view. Its regions must lie on their poles."""
    note = actor.sign(body)
    check_camera(supervisor, body.camera)
    errand(workbench.accept_view, supervisor.config, body.camera, body.preset)
    actor.record("accept_view", note, camera=body.camera, preset=body.preset)


def address_of(camera: Camera) -> str:
    """All that is ever shown of a URL. Some makes take the password in its path or its query."""
    if isinstance(camera.url, Path):
        return "a file or folder"
    parts = urlsplit(camera.url.get_secret_value())
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"


def check_camera(supervisor: Supervisor, camera: str) -> None:
    settings = supervisor.config.settings
    if camera not in settings.cameras:
        raise InputError(f'no camera "{camera}"; {suggest(camera, settings.cameras)}')
    if camera in settings.thermal:
        raise InputError(f'camera "{camera}" is thermal, and reads no switches')


def latest_still(supervisor: Supervisor, camera: str) -> Still:
    check_camera(supervisor, camera)
    if still := supervisor.crew.gallery.look(camera, STILL_PATIENCE_S):
        return still
    post = supervisor.crew.posts.get(camera)
    cause = post and (post.detail or post.trouble)
    raise InputError(f'camera "{camera}" has given no picture: {cause or "try again"}')


def seen_pole(switch: str, pole: str, sight: PoleSight) -> SeenPole:
    return SeenPole(switch=switch, pole=pole, **asdict(sight))


def _picture(still: Still, unless: str | None) -> Picture:
    name = f"{still.at:.3f}"
    return Picture(
        id=name,
        age_s=round(max(time.monotonic() - still.at, 0), 1),
        width=still.width,
        height=still.height,
        jpeg=None if name == unless else b64encode(still.jpeg).decode(),
        poles=[seen_pole(*pole, sight) for pole, sight in still.poles.items()],
    )
