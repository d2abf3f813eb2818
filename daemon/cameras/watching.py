"""One camera's pipeline, the same live and in a replay: packets in, observations out."""

from collections.abc import Iterator
from math import inf

from daemon.cameras.decoding import LazyDecoder
from daemon.cameras.evidence import Witness
from daemon.cameras.frames import Frame, digest
from daemon.cameras.judging import REST_PERIOD_S, Judge
from daemon.cameras.messages import Observation, Tally
from daemon.cameras.packets import Packet
from daemon.cameras.schooling import Reads
from daemon.cameras.spotting import Finds
from daemon.cameras.tracking import Glimpse, Track
from daemon.config.plan import CameraPlan
from daemon.switches.terms import Reason

AWAKE_STEP_S = 0.19  # five frames a second
PROMPT_S = 0.3
REPEATS_FOR_S = 1.0  # after which a stream of identical frames is left to its keyframes


class Watch:
    """At rest it judges keyframes only. When one shows something new, it goes back over the kept packets."""

    def __init__(
        self,
        plan: CameraPlan,
        reader: Reads,
        tally: Tally,
        finder: Finds | None = None,
        *,
        read_only: bool = False,
    ) -> None:
        self.decoder = LazyDecoder(tally)
        self.judge = Judge(plan, reader, finder, read_only=read_only)
        self.witness = Witness(plan)
        self.latest: tuple[Frame, dict[Track, Glimpse]] | None = None  # none after a repeated frame
        self._plan = plan
        self._judged_at = self._distinct_at = self._roused_at = -inf
        self._hurried = False  # a packet of this group came late
        self._digest: int | None = None

    @property
    def awake(self) -> bool:
        return self.urgent or (self.judge.awake and self._lively)

    @property
    def urgent(self) -> bool:
        if self._judged_at < max([self._roused_at, *self.judge.asked_until.values()]):
            return True
        return self._lively and any(track.attention.awake and track.pressing for track in self.judge.tracks)

    @property
    def idle_until(self) -> float:
        """Packets taken before this time will only be kept."""
        if self.awake or self.decoder.only_keyframes or self._sparse:
            return -inf
        return self.decoder.next_keyframe_at

    @property
    def _lively(self) -> bool:
        return self._judged_at - self._distinct_at < REPEATS_FOR_S

    @property
    def _sparse(self) -> bool:
        return self.decoder.keyframe_interval_s > self._plan.max_blind_s

    def feed(self, packet: Packet) -> Iterator[Observation]:
        """While it is behind, it judges keyframes only, whatever they show, in order to catch up.

        A first confirmation is left to the keyframes at the least delay, or a start would swamp the box.
        """
        decoded = self.decoder.push(packet)
        hurried = self._hurried or packet.late_s > PROMPT_S
        self._hurried = packet.late_s > PROMPT_S if packet.key else hurried
        if (self.urgent or self._sparse or (self.awake and not hurried)) and not packet.behind:
            yield from self._catch_up()
        elif decoded or (self.decoder.only_keyframes and packet.at - self._judged_at >= REST_PERIOD_S):
            yield from self._glance(may_wake=not packet.behind)
        self.decoder.forget(before=min(self._judged_at, self.witness.needs_from(packet.at)))

    def finish(self) -> Iterator[Observation]:
        """The stream has ended. Its last packets may still show a change."""
        yield from self._catch_up(to_end=True)
        self.decoder.cut()
        for track in self.judge.tracks:
            track.pole.lose(Reason.CAMERA_LOST)

    def _glance(self, *, may_wake: bool) -> Iterator[Observation]:
        frame = self.decoder.newest_keyframe()
        if frame is None or frame.at <= self._judged_at:
            return
        seen, glimpses = self._look(frame, everything=True)
        roused = any(track.pressing and track.rouses(glimpse) for track, glimpse in (glimpses or {}).items())
        if roused and may_wake and self.decoder.has_earlier_frames:
            self._roused_at = frame.at
            yield from self._catch_up()
        else:
            self.decoder.skip_to_newest_keyframe()
            yield self._take(frame, seen, glimpses)

    def _catch_up(self, *, to_end: bool = False) -> Iterator[Observation]:
        for frame in self.decoder.frames(self._judged_at, AWAKE_STEP_S, to_end=to_end):
            reached = self._judged_at < self._roused_at <= frame.at  # the keyframe that woke it
            seen, glimpses = self._look(frame, everything=reached)
            leapt = any(track.leaps(glimpse) for track, glimpse in (glimpses or {}).items())
            if leapt and (halfway := self.decoder.halfway) and halfway.at > self._judged_at:
                yield self._take(halfway, *self._look(halfway, everything=False))  # to date the change better
                seen, glimpses = self._look(frame, everything=reached)
            yield self._take(frame, seen, glimpses)

    def _look(self, frame: Frame, *, everything: bool) -> tuple[int, dict[Track, Glimpse] | None]:
        grey = frame.grey
        seen = digest(grey)
        return seen, None if seen == self._digest else self.judge.look(grey, frame.at, everything=everything)

    def _take(self, frame: Frame, seen: int, glimpses: dict[Track, Glimpse] | None) -> Observation:
        self._judged_at, self._digest = frame.at, seen
        self.latest = None if glimpses is None else (frame, glimpses)
        if glimpses is None:
            for track in self.judge.tracks:
                track.pole.repeat(frame.at)
        else:
            self._distinct_at = frame.at
            for track, glimpse in glimpses.items():
                track.take(glimpse)
            self.witness.note(frame, self.judge, self.decoder)
        sightings = {track.plan.id: glimpse.sighting for track, glimpse in (glimpses or {}).items()}
        verified = {t.plan.id: t.schooling.verified for t in glimpses or () if t.plan.judge != "emb-yolo"}
        models = {switch: self.judge.model(switch) for switch in self.judge.switches}
        proposals, self.judge.proposals = self.judge.proposals, []
        return Observation(frame.at, sightings, models, verified, glimpses is None, proposals)
