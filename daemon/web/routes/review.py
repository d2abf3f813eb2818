"""The queue of doubtful crops."""

from base64 import b64encode
from collections.abc import Iterator
from functools import partial
from tempfile import TemporaryFile
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse
from pydantic import BaseModel, Field

from daemon import workbench
from daemon.errors import InputError
from daemon.service.errands import errand
from daemon.web.bodies import Signed
from daemon.web.needs import AnyStation, Supervising
from daemon.web.roles import Engineer
from storage.review import ID_PATTERN, ReviewQueue

CHUNK_BYTES = 256_000

routes = APIRouter(tags=["review"])


class Verdict(Signed):
    id: str = Field(pattern=ID_PATTERN)
    label: Literal["open", "closed", "intermediate", "no-switch"] | None = Field(
        description="null discards it."
    )
    teach: bool = Field(False, description="Also makes a lesson of it, if it is open or closed.")


class Crop(BaseModel):
    pole: str
    png: str = Field(description="Base64.")
    position: str | None = Field(description="null for a doubtful pole.")
    scores: dict[str, float]


class Waiting(BaseModel):
    id: str
    switch: str
    camera: str
    time: str
    poles: list[Crop]


class Queue(BaseModel):
    waiting: int
    labelled: int
    doubts: list[Waiting]


@routes.get("/review")
def review_queue(
    station: AnyStation,
    skip: Annotated[int, Query(ge=0, le=100_000)] = 0,
    limit: Annotated[int, Query(ge=1, le=20)] = 1,
) -> Queue:
    """The doubts that wait, the newest first."""
    queue = ReviewQueue(station.data_dir)
    waiting = queue.waiting()
    doubts = [_shown(queue, name) for name in waiting[skip : skip + limit]]
    return Queue(waiting=len(waiting), labelled=len(queue.labelled()), doubts=doubts)


@routes.post("/review", status_code=204)
def label_doubt(body: Verdict, actor: Engineer, supervisor: Supervising) -> None:
    """Labels, teaches or discards a doubt. One whose lesson is refused stays in the queue."""
    note, config = actor.sign(body), supervisor.config
    queue = ReviewQueue(config.settings.data_dir)
    if body.id not in queue.waiting():
        raise InputError("that doubt is no longer waiting")
    if body.teach:
        if body.label != "open" and body.label != "closed":
            raise InputError("only open and closed can be taught")
        errand(workbench.teach_doubt, supervisor.channels.detector, config, body.id, body.label, note["by"])
    if body.label:
        queue.label(body.id, body.label)
    else:
        queue.discard(body.id)
    actor.record("review", note, id=body.id, label=body.label, teach=body.teach)


@routes.get(
    "/review.zip", response_class=StreamingResponse, responses={200: {"content": {"application/zip": {}}}}
)
def labelled_crops(station: AnyStation, _: Engineer) -> StreamingResponse:
    """The labelled crops, as a data set for `bladewatch train` and `evaluate`."""
    file = TemporaryFile(dir=station.data_dir)  # noqa: SIM115  # it is closed once it is sent
    ReviewQueue(station.data_dir).export(file)
    file.seek(0)

    def chunks() -> Iterator[bytes]:
        with file:
            yield from iter(partial(file.read, CHUNK_BYTES), b"")

    headers = {"Content-Disposition": 'attachment; filename="labelled-crops.zip"'}
    return StreamingResponse(chunks(), headers=headers, media_type="application/zip")


def _shown(queue: ReviewQueue, name: str) -> Waiting:
    doubt, files = queue.read(name)
    crops = [
        Crop(
            pole=pole,
            png=b64encode(files[one.pictures[0]]).decode(),
            position=one.position,
            scores=one.scores,
        )
        for pole, one in doubt.poles.items()
    ]
    return Waiting(id=name, switch=doubt.switch, camera=doubt.camera, time=doubt.time, poles=crops)
