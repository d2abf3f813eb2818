"""An event's pictures and clip. An event's `evidence` field is the path of its list."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Response
from fastapi.responses import FileResponse

from daemon import workbench
from daemon.service.errands import errand
from daemon.web.needs import AnyStation

TYPES = {".jpg": "image/jpeg", ".mp4": "video/mp4"}

routes = APIRouter(tags=["evidence"])


@routes.get("/evidence/{folder}")
def evidence(station: AnyStation, folder: str) -> list[str]:
    """The names of the files. They end in `.before.jpg`, `.after.jpg`, `.thermal.jpg` or `.clip.mp4`."""
    return sorted(_files(station.data_dir, folder))


@routes.get(
    "/evidence/{folder}/{file}",
    response_class=Response,
    responses={200: {"content": {kind: {} for kind in TYPES.values()}}},
)
def evidence_file(
    station: AnyStation,
    folder: str,
    file: str,
    h264: Annotated[bool, Query(description="Converts a clip, for a browser that lacks its codec.")] = False,
) -> Response:
    """One picture or clip."""
    if (path := _files(station.data_dir, folder).get(file)) is None:
        raise HTTPException(404, "no such file in that evidence")
    if h264 and path.suffix == ".mp4":
        return Response(errand(workbench.playable_clip, path), media_type=TYPES[".mp4"])
    return FileResponse(path, media_type=TYPES[path.suffix])


def _files(data_dir: Path, name: str) -> dict[str, Path]:
    """Only what a listing of that one folder gives can be fetched, and no link is followed."""
    folder = data_dir / "evidence" / name
    plain = name.isascii() and name.replace("-", "").isalnum() and len(name) < 100
    if not plain or folder.is_symlink() or not folder.is_dir():
        raise HTTPException(404, "that evidence has expired, or is not yet written")
    return {file.name: file for file in folder.iterdir() if file.suffix in TYPES and not file.is_symlink()}
