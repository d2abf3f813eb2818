"""The switches that EMB-YOLO has found on cameras with no regions, kept so that their names last."""

import logging
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from daemon.config.plan import plan_cameras
from daemon.config.settings import Pole, ProvisionalSwitch, Settings
from daemon.found_regions import load_found, store_found
from daemon.survey import Proposal
from storage.files import file_name

log = logging.getLogger(__name__)

MAX_SWITCHES = 20  # of one camera


class Provisional:
    """A camera's file is a JSON object: for each switch's name, the region of each pole."""

    def __init__(self, settings: Settings, *, read_only: bool = False) -> None:
        self._given = settings
        self._read_only = read_only
        bare = (name for name, plan in plan_cameras(settings).items() if plan.scouting)
        self.switches = {camera: load_found(self._path(camera)) for camera in bare}
        self.settings = self._merged()

    def _merged(self) -> Settings:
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
        if new:
            self.settings = self._merged()
            if not self._read_only:
                store_found(self._path(camera), switches)
        return bool(new)

    def _path(self, camera: str) -> Path:
        return self._given.data_dir / "provisional" / f"{file_name(camera)}.json"
