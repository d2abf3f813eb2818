"""From one frame to a glimpse of each pole in it."""

from itertools import islice

import numpy as np

from daemon.cameras.references import Reference
from daemon.cameras.schooling import Reads, Schooling, sound_lessons
from daemon.cameras.tracking import Glimpse, Track
from daemon.config.plan import CameraPlan
from daemon.switches.terms import Reason, Sighting
from detectors.runtime.crops import Grey, cut, window
from detectors.runtime.limits import within_limits
from storage.files import version
from storage.lessons import LessonBook

REST_PERIOD_S = 0.95  # a pole at rest is read no more often than this


class Judge:
    def __init__(self, plan: CameraPlan, reader: Reads, *, read_only: bool = False) -> None:
        self.tracks = [Track(pole) for pole in plan.poles]
        self.switches: dict[str, list[Track]] = {}
        for track in self.tracks:
            self.switches.setdefault(track.plan.id.switch, []).append(track)
        self.references = {
            preset: Reference(plan, preset, read_only=read_only) for preset in {p.view for p in plan.poles}
        }
        self._reader = reader
        self._books = {switch: LessonBook(plan.data_dir, switch) for switch in self.switches}
        self._schooled_for: dict[str, object] = {}

    @property
    def awake(self) -> bool:
        return any(track.attention.awake for track in self.tracks)

    def look(self, grey: Grey, at: float, *, everything: bool) -> dict[Track, Glimpse]:
        """Reads all poles, or those that are due. It counts only once the tracks take it."""
        places = {preset: reference.check(grey) for preset, reference in self.references.items()}
        self._school()
        busy = {track.plan.id.switch for track in self.tracks if track.attention.awake}
        glimpses: dict[Track, Glimpse] = {}
        wanted: dict[Track, list[Grey]] = {}
        for track in self.tracks:
            place = places[track.plan.view]
            if isinstance(place, Reason):
                glimpses[track] = Glimpse(Sighting(at, None, reason=place))
                continue
            track.placed = [place.place(region) for region in track.plan.regions]
            crops = [cut(grey, region, self._reader.size) for region in track.placed]
            due = everything or track.plan.id.switch in busy or at - track.read_at >= REST_PERIOD_S
            if due or track.moved(crops):
                wanted[track] = crops
        if wanted:
            stack = np.stack([crop for crops in wanted.values() for crop in crops])
            earthing = [track.plan.earthing for track, crops in wanted.items() for _ in crops]
            readings = iter(self._reader.read(stack, earthing))
            for track, crops in wanted.items():
                taught = track.sustain(track.schooling.adapt(crops, islice(readings, len(crops))))
                # After the lessons, which cannot bring back a blade that too few pixels have blurred away.
                limited = [
                    within_limits(reading, max(window(grey, region).shape), track.plan.earthing)
                    for reading, region in zip(taught, track.placed, strict=True)
                ]
                glimpses[track] = track.glimpse(at, crops, limited)
        return self._with_first_reference(grey, at, glimpses)

    def _school(self) -> None:
        """Takes up new lessons, and rechecks the old ones under a new view or model."""
        for switch, tracks in self.switches.items():
            book, view = self._books[switch], self.references[tracks[0].plan.view].view_id
            setting = (version(book.folder), view, self._reader.sha256)
            if self._schooled_for.get(switch) == setting:
                continue
            self._schooled_for[switch], lessons = setting, sound_lessons(book)
            for track in tracks:
                track.schooling = Schooling(track.plan)
                for lesson in lessons:
                    track.schooling.learn(lesson, self._reader, view)

    def _with_first_reference(
        self, grey: Grey, at: float, glimpses: dict[Track, Glimpse]
    ) -> dict[Track, Glimpse]:
        """A fixed camera's reference is its first frame in which a pole can be read."""
        reference = self.references.get(None)
        if reference and reference.view is None:
            read = [t for t, glimpse in glimpses.items() if t.plan.view is None and glimpse.sighting.position]
            if read and not reference.adopt(grey):
                return glimpses | {t: Glimpse(Sighting(at, None, reason=Reason.VIEW_OBSCURED)) for t in read}
        return glimpses
