"""The console's work on pictures. Each job runs as an errand, so only there are its libraries imported."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from daemon.cameras.stills import PoleSight, Still
from daemon.config.loading import Config
from daemon.config.plan import CameraPlan
from daemon.errors import InputError
from daemon.survey import Proposal, propose
from daemon.switches.terms import End, Reason
from detectors.runtime.boxes import Region
from storage.review import ReviewQueue

if TYPE_CHECKING:
    from daemon.commissioning import Teacher

DETECTOR_PATIENCE_S = 20


def try_camera(plan: CameraPlan) -> Still:
    from daemon.cameras.grabbing import grab_frames
    from daemon.cameras.showing import still_of

    return still_of(grab_frames(plan, 1)[0], {})


def try_regions(
    detector: str, plan: CameraPlan, switch: str, jpeg: bytes
) -> tuple[dict[str, PoleSight], Reason | None]:
    """What a worker would read for that switch. If the view would stop it, why, and it reads as drawn."""
    from daemon.cameras.judging import Judge
    from daemon.cameras.showing import sight_of
    from daemon.inference.client import RemoteReader
    from detectors.runtime.pictures import decode_grey

    grey, reader = decode_grey(jpeg), RemoteReader(detector, _patience())
    judge = Judge(plan, reader, read_only=True)
    glimpses = judge.look(grey, 0, everything=True)
    first = glimpses[judge.switches[switch][0]]
    obstacle = None if first.readings else first.sighting.reason
    if obstacle:
        poles = tuple(replace(pole, view=None) for pole in plan.poles)
        with TemporaryDirectory() as empty:
            judge = Judge(replace(plan, poles=poles, data_dir=Path(empty)), reader, read_only=True)
            glimpses = judge.look(grey, 0, everything=True)
    return {
        track.plan.id.pole: sight_of(track, glimpses[track]) for track in judge.switches[switch]
    }, obstacle


def find_switches(detector: str, model: str, jpeg: bytes, known: Sequence[Region]) -> list[Proposal]:
    from daemon.inference.client import RemoteFinder
    from detectors.runtime.fitting import size_of
    from detectors.runtime.pictures import decode_grey

    grey = decode_grey(jpeg)
    return propose(RemoteFinder(detector, _patience(), model).find([grey]), size_of(grey), known)


def accept_view(config: Config, camera: str, preset: str | None) -> None:
    from daemon import commissioning

    commissioning.accept_view(config, camera, preset, None)


def teach(detector: str, config: Config, switch: str, position: End, by: str, insist: bool) -> None:
    _teacher(detector, config, switch).teach(position, (), by, insist)


def teach_doubt(detector: str, config: Config, doubt_id: str, position: End, by: str) -> None:
    doubt, files = ReviewQueue(config.settings.data_dir).read(doubt_id)
    _teacher(detector, config, doubt.switch).teach_doubt(doubt, files, position, by)


def undo_lesson(detector: str, config: Config, switch: str, number: int) -> None:
    _teacher(detector, config, switch).undo(number)


def review_lessons(detector: str, config: Config, switch: str) -> list[dict[str, object]]:
    return list(_teacher(detector, config, switch).review())


def playable_clip(path: Path) -> bytes:
    from daemon.cameras.converting import as_h264

    return as_h264(path)


def _teacher(detector: str, config: Config, switch: str) -> "Teacher":
    from daemon.commissioning import Teacher
    from daemon.inference.client import RemoteReader

    return Teacher(config, switch, RemoteReader(detector, _patience()))


def _patience() -> Callable[[], None]:
    waits = iter(range(DETECTOR_PATIENCE_S))  # each is a second

    def wait() -> None:
        if next(waits, None) is None:
            raise InputError("the detector does not answer; see the alarms and the daemon's log")

    return wait
