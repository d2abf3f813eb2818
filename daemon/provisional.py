"""The switches that EMB-YOLO has found on cameras with no regions, kept so that their names last."""

import json
import logging
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from daemon.config.plan import plan_cameras
from daemon.config.settings import Pole, ProvisionalSwitch, Settings
from daemon.survey import Proposal, Region
from storage.files import file_name, write_whole

log = logging.getLogger(__name__)

MAX_SWITCHES = 20  # of one camera

Switches = dict[str, dict[str, Region]]


class Provisional:
    """A camera's file is a JSON object: for each switch's name, the region of each pole."""

    def __init__(self, settings: Settings, *, read_only: bool = False) -> None:
        self._given = settings
        self._read_only = read_only
        bare = (name for name, plan in plan_cameras(settings).items() if plan.scouting)
        self.switches = {camera: _read(self._path(camera)) for camera in bare}

    @property
    def settings(self) -> Settings:
        """The user's settings, with these switches among them."""
        found = {
            name: ProvisionalSwitch.model_construct(
                camera=camera, poles={pole: Pole.model_construct(region=box) for pole, box in poles.items()}
            )
            for camera, switches in self.switches.items()
            for name, poles in switches.items()
            if name not in self._given.switches
        }
        return self._given.model_copy(update={"switches": self._given.switches | found})

    def named(self, camera: str, proposals: Iterable[Proposal]) -> Iterator[tuple[str, Proposal]]:
        taken = self.settings.switches
        names = (name for number in count(1) if (name := f"{camera[:90]}-{number}") not in taken)
        return zip(names, proposals, strict=False)

    def adopt(self, camera: str, proposals: Iterable[Proposal]) -> bool:
        """True if the settings have changed."""
        switches = self.switches[camera]
        new = list(self.named(camera, proposals))[: max(MAX_SWITCHES - len(switches), 0)]
        for name, proposal in new:
            log.info("camera %s: found switch %s, which is provisional", camera, name)
            switches[name] = proposal.poles
        try:
            if new and not self._read_only:
                write_whole(self._path(camera), json.dumps(switches).encode())
        except OSError as error:
            log.warning("%s is kept in memory only: %s", self._path(camera), error.strerror)
        return bool(new)

    def _path(self, camera: str) -> Path:
        return self._given.data_dir / "provisional" / f"{file_name(camera)}.json"


def _read(path: Path) -> Switches:
    try:
        return TypeAdapter(Switches).validate_json(path.read_bytes())
    except FileNotFoundError:
        return {}
    except (OSError, ValidationError):
        log.error("%s cannot be read, so its camera is surveyed anew", path)
        return {}
