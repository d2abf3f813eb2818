"""From one frame to a glimpse of each pole in it."""

import logging
from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from daemon.cameras.corroboration import Corroboration
from daemon.cameras.messages import Model
from daemon.cameras.references import Reference
from daemon.cameras.schooling import Reads, Schooling, sound_lessons
from daemon.cameras.spotting import Finds, Scout, reading_at
from daemon.cameras.tracking import Glimpse, Track
from daemon.config.plan import CameraPlan
from daemon.survey import Proposal
from daemon.switches.terms import Reason, Sighting
from detectors.errors import DetectorError
from detectors.runtime.crops import Grey, cut, window
from detectors.runtime.fitting import size_of
from detectors.runtime.limits import within_limits
from detectors.runtime.reading import Reading
from storage.files import version
from storage.lessons import LessonBook

log = logging.getLogger(__name__)

REST_PERIOD_S = 0.95  # a pole at rest is read no more often than this


class Judge:
    def __init__(
        self, plan: CameraPlan, reader: Reads, finder: Finds | None = None, *, read_only: bool = False
    ) -> None:
        """Without the finder that the plan calls for, only the reader judges."""
        self.tracks = [Track(pole) for pole in plan.poles]
        self.switches: dict[str, list[Track]] = {}
        for track in self.tracks:
            self.switches.setdefault(track.plan.id.switch, []).append(track)
        self.references = {
            preset: Reference(plan, preset, read_only=read_only) for preset in {p.view for p in plan.poles}
        }
        self.proposals: list[Proposal] = []  # until they are taken
        self.asked_until: dict[str, float] = {}  # by switch, for a confirmation
        self._reader = reader
        self._finder = finder
        self._finder_trouble = ""
        self._scout = Scout() if plan.scouting else None
        self._books = {switch: LessonBook(plan.data_dir, switch) for switch in self.switches}
        self._corroborations = {
            switch: Corroboration(tracks[0].plan.timers.confirm_s) for switch, tracks in self.switches.items()
        }
        self._schooled_for: dict[str, object] = {}

    @property
    def awake(self) -> bool:
        return any(track.attention.awake for track in self.tracks)

    def look(self, grey: Grey, at: float, *, everything: bool) -> dict[Track, Glimpse]:
        """Reads all switches, or those that are due. It counts only once the tracks take it."""
        places = {preset: reference.check(grey) for preset, reference in self.references.items()}
        self._school()
        busy = {track.plan.id.switch for track in self.tracks if track.attention.awake}
        busy |= {switch for switch, until in self.asked_until.items() if at < until}
        glimpses: dict[Track, Glimpse] = {}
        cuts: dict[Track, list[Grey]] = {}
        for track in self.tracks:
            place = places[track.plan.view]
            if isinstance(place, Reason):
                glimpses[track] = Glimpse(Sighting(at, None, reason=place))
                continue
            track.placed = [place.place(region) for region in track.plan.regions]
            cuts[track] = [cut(grey, region, self._reader.size) for region in track.placed]
            due = everything or track.plan.id.switch in busy or at - track.read_at >= REST_PERIOD_S
            if due or track.moved(cuts[track]):
                busy.add(track.plan.id.switch)
        wanted = {track: crops for track, crops in cuts.items() if track.plan.id.switch in busy}
        in_view = not glimpses
        spotted = self._spot(grey, at, [track for track in wanted if track.plan.judge != "reader"], in_view)
        read = self._read(
            {t: crops for t, crops in wanted.items() if t.plan.judge == "both" or t not in spotted}, at
        )
        for track, crops in wanted.items():
            # After the lessons, which cannot bring back a blade that too few pixels have blurred away.
            length_px = max(window(grey, track.placed[0]).shape)
            readings = read.get(track) or [spotted[track]]
            limited = [within_limits(reading, length_px, track.plan.earthing) for reading in readings]
            glimpses[track] = track.glimpse(at, crops, limited, spotted.get(track))
        return self._with_first_reference(grey, at, glimpses)

    def model(self, switch: str) -> Model:
        """What judges that switch."""
        judge = self.switches[switch][0].plan.judge
        models: list[Reads | Finds] = [] if judge == "emb-yolo" else [self._reader]
        if self._finder and judge != "reader":
            models.append(self._finder)
        return Model("+".join(model.name for model in models), "+".join(model.sha256 for model in models))

    def _read(self, wanted: Mapping[Track, Sequence[Grey]], at: float) -> dict[Track, list[Reading]]:
        if not wanted:
            return {}
        stack = np.stack([crop for crops in wanted.values() for crop in crops])
        earthing = [track.plan.earthing for track, crops in wanted.items() for _ in crops]
        readings = iter(self._reader.read(stack, earthing))
        taught = {t: t.schooling.adapt(crops, islice(readings, len(crops))) for t, crops in wanted.items()}
        for switch, tracks in self.switches.items():
            if taught.keys() >= set(tracks):
                regions = self._corroborations[switch].weigh([taught[track][0] for track in tracks], at)
                for track, region in zip(tracks, regions, strict=True):
                    taught[track][0] = region
        return {track: track.sustain(readings) for track, readings in taught.items()}

    def _spot(self, grey: Grey, at: float, tracks: Sequence[Track], in_view: bool) -> dict[Track, Reading]:
        """EMB-YOLO's word on these poles. A camera with no regions of the user's also looks for more."""
        scout = self._scout if self._scout and self._scout.due(at) and in_view else None
        if not (self._finder and (tracks or scout)):
            return {}
        try:
            [found] = self._finder.find([grey])
        except DetectorError as error:
            if str(error) != self._finder_trouble:
                log.error("nothing can be found: %s", error)
            found, self._finder_trouble = [], str(error)
        if scout:
            self.proposals = scout.see(at, found, size_of(grey), [track.placed[0] for track in self.tracks])
        return {track: reading_at(track.placed[0], found, size_of(grey)) for track in tracks}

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
