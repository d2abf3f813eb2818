"""What a worker shows to people: stills while someone looks, and doubtful crops for the review queue."""

import logging
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from math import inf

import cv2

from daemon.cameras.frames import Frame
from daemon.cameras.stills import WANTED_FOR_S, PoleSight, Still
from daemon.cameras.tracking import Glimpse, Track
from daemon.config.plan import CameraPlan
from detectors.runtime.crops import window
from storage.records import stamp
from storage.review import Doubt, DoubtedPole, ReviewQueue

log = logging.getLogger(__name__)

STILL_EVERY_S = 0.5
JPEG_QUALITY = 90
DOUBTFUL_FRAMES = 3  # in a row; a bird or a passing blade is not worth anyone's time
DOUBT_EVERY_S = 3600.0  # for one switch


def still_of(frame: Frame, glimpses: Mapping[Track, Glimpse]) -> Still:
    picture = frame.colour
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY])[1].tobytes()
    poles = {track.plan.id: sight_of(track, glimpse) for track, glimpse in glimpses.items()}
    return Still(frame.at, jpeg, picture.shape[1], picture.shape[0], poles)


def sight_of(track: Track, glimpse: Glimpse) -> PoleSight:
    sighting = glimpse.sighting
    scores = glimpse.readings[0].scores if glimpse.readings else {}
    return PoleSight(
        [(float(x0), float(y0), float(x1), float(y1)) for x0, y0, x1, y1 in track.placed],
        sighting.position,
        None if sighting.position else sighting.reason,
        {name: round(float(score), 3) for name, score in scores.items()},
    )


class Showcase:
    def __init__(self, plan: CameraPlan) -> None:
        self._queue = ReviewQueue(plan.data_dir)
        self._camera = plan.name
        self._frame: Frame | None = None
        self._glimpses: dict[Track, Glimpse] = {}
        self._wanted_until = self._shown_at = -inf
        self._doubtful: dict[Track, int] = {}
        self._doubted_at: dict[str, float] = {}

    def want(self) -> Still | None:
        """Answers a `Peek`."""
        self._wanted_until = time.monotonic() + WANTED_FOR_S
        return self._still()

    def see(self, frame: Frame, glimpses: Mapping[Track, Glimpse]) -> Still | None:
        """Takes note of a judged frame. Returns a still if one is due."""
        self._frame = frame
        self._glimpses |= glimpses
        for track, glimpse in glimpses.items():
            unsure = glimpse.readings and not (glimpse.sighting.position or glimpse.sighting.moving)
            self._doubtful[track] = self._doubtful.get(track, 0) + 1 if unsure else 0
            switch = track.plan.id.switch
            rested = frame.at - self._doubted_at.get(switch, -inf) >= DOUBT_EVERY_S
            if self._doubtful[track] >= DOUBTFUL_FRAMES and rested:
                self._doubted_at[switch] = frame.at
                self._keep_doubt(switch, frame, glimpses)
        now = time.monotonic()
        return self._still() if self._shown_at + STILL_EVERY_S <= now < self._wanted_until else None

    def _still(self) -> Still | None:
        self._shown_at = time.monotonic()
        return still_of(self._frame, self._glimpses) if self._frame else None

    def _keep_doubt(self, switch: str, frame: Frame, glimpses: Mapping[Track, Glimpse]) -> None:
        grey = frame.grey
        poles: dict[str, DoubtedPole] = {}
        files: dict[str, bytes] = {}
        for track, glimpse in glimpses.items():
            if track.plan.id.switch == switch and glimpse.readings:
                names = [f"{len(files) + number}.png" for number in range(len(track.placed))]
                for name, region in zip(names, track.placed, strict=True):
                    files[name] = cv2.imencode(".png", window(grey, region))[1].tobytes()
                sight = sight_of(track, glimpse)
                regions = [list(region) for region in track.plan.regions]
                poles[track.plan.id.pole] = DoubtedPole(regions, names, sight.position, sight.scores)
        try:
            self._queue.add(Doubt(switch, self._camera, stamp(datetime.now(UTC)), poles), files)
        except OSError as error:
            log.warning("a doubtful crop cannot be kept for review: %s", error.strerror)
