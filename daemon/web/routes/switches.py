"""Commissioning a switch: proposed regions, a trial reading, and saving it."""

from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from daemon import workbench
from daemon.config.editing import Entry
from daemon.config.plan import plan_cameras, plan_switches
from daemon.config.settings import Pole, Switch
from daemon.config.values import Box
from daemon.errors import InputError
from daemon.service.errands import errand
from daemon.web.bodies import Body, Exact, NewName, Signed
from daemon.web.needs import Supervising
from daemon.web.roles import Engineer
from daemon.web.routes.cameras import SeenPole, address_of, check_camera, latest_still, seen_pole
from daemon.web.saving import check_replacing, save

routes = APIRouter(tags=["commissioning"])


class DrawnPole(Body):
    region: Box = Field(description="x0, y0, x1, y1 in fractions of the frame.")
    sweep: Box | None = None


class Drawing(Body):
    camera: Exact
    poles: Annotated[dict[NewName, DrawnPole], Field(min_length=1, max_length=3)]
    kind: Literal["disconnector", "earthing"] = "disconnector"
    view: NewName | None = Field(None, description="On a pan-tilt camera, the preset.")


class TrialDrawing(Drawing):
    switch: Exact | None = Field(None, description="The saved switch that this would replace.")


class NewSwitch(Drawing, Signed):
    switch: NewName
    replace: bool = Field(False, description="Changes an existing switch, and keeps its other settings.")


class OfSwitch(Signed):
    switch: Exact


class TrialReading(BaseModel):
    poles: list[SeenPole]
    obstacle: str | None = Field(description="Why the view check would keep the daemon from reading this.")


class ProposedSwitch(BaseModel):
    poles: dict[str, tuple[float, float, float, float]]
    label: str
    score: float


class SetPole(BaseModel):
    camera: str
    region: tuple[float, float, float, float]
    sweep: tuple[float, float, float, float] | None


class SetSwitch(BaseModel):
    switch: str
    kind: str
    view: str | None
    poles: dict[str, SetPole]


class SetCamera(BaseModel):
    camera: str
    address: str = Field(description="Its scheme, host and port. Never its path or login.")
    thermal: bool


class Setup(BaseModel):
    cameras: list[SetCamera]
    switches: list[SetSwitch]


@routes.get("/setup")
def setup(supervisor: Supervising) -> Setup:
    """The cameras and switches in the site's file."""
    settings = supervisor.config.settings
    cameras = [
        SetCamera(camera=name, address=address_of(camera), thermal=name in settings.thermal)
        for name, camera in settings.cameras.items()
    ]
    switches = [
        SetSwitch(
            switch=name,
            kind=settings.switches[name].kind,
            view=settings.switches[name].view,
            poles={p.id.pole: SetPole(camera=p.camera, region=p.region, sweep=p.sweep) for p in poles},
        )
        for name, poles in plan_switches(settings).items()
    ]
    return Setup(cameras=cameras, switches=switches)


@routes.get("/switches/proposed")
def proposed_switches(camera: Exact, _: Engineer, supervisor: Supervising) -> list[ProposedSwitch]:
    """The switches that EMB-YOLO finds in a camera's picture, other than the saved ones."""
    still, settings = latest_still(supervisor, camera), supervisor.config.settings
    known = [pole.region for pole in plan_cameras(settings)[camera].poles]
    detector = supervisor.channels.detector
    found = errand(workbench.find_switches, detector, settings.detector.finder, still.jpeg, known)
    return [ProposedSwitch(poles=one.poles, label=one.label, score=round(one.score, 3)) for one in found]


@routes.post("/switches/try")
def try_switch(body: TrialDrawing, _: Engineer, supervisor: Supervising) -> TrialReading:
    """Reads regions in the camera's latest picture, and changes nothing."""
    still, settings, name = (
        latest_still(supervisor, body.camera),
        supervisor.config.settings,
        body.switch or "",
    )
    poles = {pole: Pole.model_construct(**dict(drawn)) for pole, drawn in body.poles.items()}
    switch = Switch.model_construct(camera=body.camera, poles=poles, kind=body.kind, view=body.view)
    plans = plan_cameras(settings.model_copy(update={"switches": settings.switches | {name: switch}}))
    detector = supervisor.channels.detector
    sights, obstacle = errand(workbench.try_regions, detector, plans[body.camera], name, still.jpeg)
    return TrialReading(poles=[seen_pole(name, *sight) for sight in sights.items()], obstacle=obstacle)


@routes.post("/switches", status_code=204)
def save_switch(body: NewSwitch, actor: Engineer, supervisor: Supervising) -> None:
    """Writes a switch to the site's file. It is watched from then on."""
    note = actor.sign(body)
    check_camera(supervisor, body.camera)

    def change(entry: Entry | None) -> Entry:
        check_replacing("switch", body.switch, entry, body.replace)
        return _redrawn(entry or {}, body)

    details = body.model_dump(exclude={"by", "why", "replace"}, exclude_none=True)
    save(supervisor, "switches", body.switch, change, lambda: actor.record("save_switch", note, **details))


@routes.post("/switches/remove", status_code=204)
def remove_switch(body: OfSwitch, actor: Engineer, supervisor: Supervising) -> None:
    """Takes a switch out of the site's file. Its history and its lessons stay."""
    note = actor.sign(body)
    save(
        supervisor,
        "switches",
        body.switch,
        lambda entry: check_replacing("switch", body.switch, entry, True),
        lambda: actor.record("remove_switch", note, switch=body.switch),
    )


def _redrawn(entry: Entry, drawing: Drawing) -> Entry:
    """Each pole keeps the form in which it was written: a region, or a table."""
    tables = {name: pole for name, pole in entry.get("poles", {}).items() if isinstance(pole, dict)}
    if any(pole.get("camera", drawing.camera) != drawing.camera for pole in tables.values()):
        raise InputError("a pole of this switch has a camera of its own; change it in the site's file")
    poles: Entry = {}
    sweeps: Entry = {}
    for name, pole in drawing.poles.items():
        drawn = pole.model_dump(mode="json", exclude_none=True)
        if name in tables:
            poles[name] = {key: value for key, value in tables[name].items() if key != "sweep"} | drawn
        else:
            poles[name] = drawn["region"]
            sweeps |= {name: drawn["sweep"]} if pole.sweep else {}
    kind = drawing.kind if "kind" in entry or drawing.kind != "disconnector" else None
    new = {
        "camera": drawing.camera,
        "kind": kind,
        "view": drawing.view,
        "poles": poles,
        "sweep": sweeps or None,
    }
    return {key: value for key, value in (entry | new).items() if value is not None}
