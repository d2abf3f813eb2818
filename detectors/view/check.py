"""A camera's reference view, and the verdict on each frame."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from math import log
from typing import Literal

from detectors.runtime.boxes import Region
from detectors.runtime.crops import Grey
from detectors.view.glance import Glance
from detectors.view.grid import scenery
from detectors.view.landmarks import Landmarks
from detectors.view.look import Look, pack, unpack
from detectors.view.outline import shrink, trace, whiten
from detectors.view.plain import Backdrop
from detectors.view.pose import SHAKE, STILL, Pose
from detectors.view.search import MIN_EVIDENCE, Fit, Search

MAX_LOOKS = 4
RELEARN_FRAMES = 1000  # before the oldest learned look gives way; each change is a write to disk
LEARN_EVIDENCE = 1.5 * MIN_EVIDENCE  # a look outlives its frame, so it takes more proof than a verdict
ANCHOR_EVIDENCE = 1.0  # at one given pose; chance gives less than none, as the best strips do not count
SAME_PEAK = 2  # cells
MAX_ASPECT_CHANGE = log(1.03)

# A jolt blurs a frame. Straight after a sure frame, less evidence will do for a pose close by, but for
# fewer frames than it takes to confirm a position.
JOLT_EVIDENCE, JOLT_FRAMES = 0.75 * MIN_EVIDENCE, 2
JOLT_REACH = 3 * SHAKE

# Frames for which a search's verdict is carried by landmarks alone.
CONFIRMED_FRAMES, REJECTED_FRAMES = 100, 15
STAGGER_FRAMES = 41


@dataclass(frozen=True, slots=True)
class Match:
    verdict: Literal["same", "moved", "unreadable"]
    learned: bool = False  # the view gained a look, and should be saved again
    pose: Pose = field(default_factory=Pose)

    def place(self, region: Region) -> Region:
        """Where a region of the reference lies in this picture."""
        return self.pose.place(region)


@dataclass(slots=True)
class _Searched:
    """A frame that had the full search."""

    landmarks: Landmarks
    frames_left: int
    pose: Pose = field(default_factory=Pose)

    def follow(self, glance: Glance) -> Pose | None:
        move = self.landmarks.follow(glance) if self.frames_left else None
        if move is None:
            return None
        self.frames_left -= 1
        return self.pose.then(move)


class View:
    """It remembers its last frames, so give it one camera's frames, from one thread."""

    def __init__(self, view_id: str, aspect: float, looks: list[Look]) -> None:
        self.id = view_id
        self._aspect = aspect
        self._looks = looks
        self._backdrop = Backdrop(looks[0])
        self._pose = Pose()
        self._frames_since_learning = 0
        self._jolts_left = 0
        self._setting: tuple[tuple[int, ...], tuple[Region, ...]] | None = None
        self._confirmed: _Searched | None = None
        self._rejected: _Searched | None = None

    @classmethod
    def take(cls, picture: Grey, ignore: Sequence[Region]) -> "View | None":
        """A new reference, or None if the frame is unreadable."""
        if not Glance(picture).readable(ignore):
            return None
        return cls(secrets.token_hex(8), _aspect(picture), [Look.of(shrink(picture), Pose())])

    @classmethod
    def from_bytes(cls, data: bytes) -> "View":
        return cls(*unpack(data))

    def to_bytes(self) -> bytes:
        return pack(self.id, self._aspect, self._looks)

    def check(self, picture: Grey, ignore: Sequence[Region], stagger: int = 0) -> Match:
        """Judges one frame. `ignore` holds the regions, whose content may change at any time.

        Cameras that start together do not repeat their costly searches together if `stagger` differs.
        """
        self._frames_since_learning += 1
        regions = tuple(ignore)
        if self._setting != (picture.shape, regions):
            self._setting = picture.shape, regions
            self._confirmed = self._rejected = None
            self._jolts_left = 0
        glance = Glance(picture)
        if not glance.readable([self._pose.place(region) for region in regions]):
            return Match("unreadable")
        pose = self._confirmed.follow(glance) if self._confirmed else None
        if pose and pose.can_follow(regions):
            return self._same(pose)
        moved = self._rejected.follow(glance) if self._rejected else None
        if moved and moved.distance(Pose()) < 1:
            self._jolts_left = 0
            return Match("moved")
        return self._search(picture, glance, regions, CONFIRMED_FRAMES - stagger % STAGGER_FRAMES)

    def _search(self, picture: Grey, glance: Glance, regions: tuple[Region, ...], lasts: int) -> Match:
        shrunk = shrink(picture)
        search = Search(trace(shrunk))
        # A picture cropped to a new shape still agrees a little along its middle.
        reshaped = abs(log(_aspect(picture) / self._aspect)) > MAX_ASPECT_CHANGE
        fit, novel = self._fit(search, regions)
        pose = fit.pose if fit.found and (fit.clear or not reshaped) else None
        if not fit.found:
            pose = self._backdrop.find(glance, search, self._pose, regions)
        if pose is None and self._is_jolt(fit, regions):
            self._jolts_left -= 1
            return Match("same", pose=fit.pose)
        if pose is None or not pose.can_follow(regions):
            self._jolts_left = 0
            self._rejected = _Searched(Landmarks(glance, ()), REJECTED_FRAMES)
            return Match("moved")
        match = self._same(pose, learned=novel and self._learn(shrunk, pose))
        landmarks = Landmarks(glance, [match.place(region) for region in regions])
        self._confirmed, self._rejected = _Searched(landmarks, lasts, match.pose), None
        return match

    def _fit(self, search: Search, ignore: tuple[Region, ...]) -> tuple[Fit, bool]:
        """The best fit among the looks, and whether the picture deserves to become one."""
        anchor = self._looks[0].template(ignore)
        first = best = search.fit(anchor, self._pose)
        for look in reversed(self._looks[1:]):
            if best.clear:
                break
            fit = search.fit(look.template(ignore), self._pose)
            if fit.evidence < max(LEARN_EVIDENCE, best.evidence):
                continue
            # A later look may hold things that do not belong to the view, such as a web on the lens,
            # so the first must bear it out.
            if first.found and fit.pose.distance(first.pose) > SAME_PEAK:
                continue
            if first.found or search.weigh(anchor, fit.pose).evidence >= ANCHOR_EVIDENCE:
                best = fit
        if ignore and not best.found and first.evidence >= ANCHOR_EVIDENCE:
            # At night the poles may be most of what is lit. They can add to the scenery's word,
            # but not replace it: another camera may see the same make of switch.
            whole = search.fit(whiten(self._looks[0].outline(), scenery()), self._pose)
            if whole.found and search.weigh(anchor, whole.pose).evidence >= ANCHOR_EVIDENCE:
                best = whole
        # Only the first look can admit another, so no chain of looks can lead away from it.
        return best, first.evidence >= LEARN_EVIDENCE and not best.clear

    def _is_jolt(self, fit: Fit, regions: tuple[Region, ...]) -> bool:
        close = fit.pose.distance(self._pose) <= JOLT_REACH and fit.pose.can_follow(regions)
        return self._jolts_left > 0 and fit.evidence >= JOLT_EVIDENCE and close

    def _learn(self, shrunk: Grey, pose: Pose) -> bool:
        if len(self._looks) == MAX_LOOKS:
            if self._frames_since_learning < RELEARN_FRAMES:
                return False
            del self._looks[1]
        self._looks.append(Look.of(shrunk, pose))
        self._frames_since_learning = 0
        return True

    def _same(self, pose: Pose, *, learned: bool = False) -> Match:
        self._jolts_left = JOLT_FRAMES
        if pose.distance(Pose()) < STILL:
            self._pose = Pose()
        elif pose.distance(self._pose) >= STILL:
            self._pose = pose
        return Match("same", learned, self._pose)


def _aspect(picture: Grey) -> float:
    height, width = picture.shape
    return float(width / height)
