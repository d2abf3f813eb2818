"""Keeps a view's reference picture in the data folder, and checks frames against it."""

import json
import logging
import zlib
from collections.abc import Sequence
from pathlib import Path

from daemon.config.plan import CameraPlan
from daemon.switches.terms import Reason
from detectors.errors import DetectorError
from detectors.runtime.boxes import Region
from detectors.runtime.crops import Grey
from detectors.view import Match, View
from storage.files import file_name, version, write_whole

log = logging.getLogger(__name__)


class Reference:
    """The file is one JSON line with the regions that were drawn in the view, and then the view."""

    def __init__(self, camera: CameraPlan, preset: str | None, *, read_only: bool = False) -> None:
        self.preset = preset
        self.regions = [region for pole in camera.poles if pole.view == preset for region in pole.regions]
        self.path: Path = camera.data_dir / "views" / f"{file_name(camera.name, preset or '')}.view"
        self.view: View | None = None
        self._read_only = read_only
        self._version: tuple[int, int] | None = None
        self._damaged = False

    @property
    def view_id(self) -> str | None:
        return self.view.id if self.view else None

    def check(self, grey: Grey) -> Match | Reason:
        """Where the regions lie in this frame, or why they cannot be judged."""
        self.refresh()
        if self.view is None:
            if self._damaged:
                return Reason.VIEW_MOVED
            # Only a person knows which preset of a pan-tilt camera is showing.
            return Reason.VIEW_AWAY if self.preset else Match("same")
        match = self.view.check(grey, self.regions, stagger=zlib.crc32(self.path.name.encode()))
        if match.learned:
            self._keep()
        if match.verdict == "moved":
            return Reason.VIEW_AWAY if self.preset else Reason.VIEW_MOVED
        return match if match.verdict == "same" else Reason.VIEW_OBSCURED

    def take(self, grey: Grey) -> bool:
        """Makes this frame the reference, unless it is unreadable."""
        self.view = View.take(grey, self.regions)
        return self.view is not None

    def adopt(self, grey: Grey) -> bool:
        """As `take`, and stores it if the disk allows."""
        if taken := self.take(grey):
            self._keep()
        return taken

    def save(self) -> None:
        assert self.view
        write_whole(self.path, json.dumps({"regions": self.regions}).encode() + b"\n" + self.view.to_bytes())
        self._version = version(self.path)

    def refresh(self) -> None:
        """Takes up a reference that another process has stored."""
        if (found := version(self.path)) == self._version:
            return
        self._version, self.view, self._damaged = found, None, False
        try:
            if found:
                head, _, body = self.path.read_bytes().partition(b"\n")
                if _shares_any(json.loads(head)["regions"], self.regions):
                    self.view = View.from_bytes(body)
        except (OSError, ValueError, LookupError, TypeError, DetectorError) as error:
            self._damaged = True
            log.error("%s cannot be read (%s); check the view, then run `bladewatch view`", self.path, error)

    def _keep(self) -> None:
        try:
            if not self._read_only:
                self.save()
        except OSError as error:
            log.warning("%s is kept in memory only: %s", self.path, error.strerror)


def _shares_any(stored: Sequence[Sequence[float]], regions: Sequence[Region]) -> bool:
    """If every region has been drawn anew, they were drawn in what the camera shows now."""
    return any(tuple(region) in regions for region in stored)
