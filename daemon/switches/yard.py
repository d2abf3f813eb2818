"""All of a site's switches: observations in, events out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime

from daemon.cameras.messages import Observation
from daemon.clock import Moment
from daemon.config.plan import PolePlan
from daemon.switches.pole import NEVER, Pole
from daemon.switches.switch import PositionChange, Switch
from daemon.switches.terms import LATE_S, Position, Quality, Reason
from storage.records import Draft, State


@dataclass(slots=True)
class Bay:
    """A switch, with what has been said about it."""

    plan: tuple[PolePlan, ...]
    switch: Switch
    told: State  # as last recorded
    watched_since: float
    verified: dict[str, frozenset[Position]] = field(default_factory=dict)  # by pole

    def state(self, moment: Moment) -> State:
        switch = self.switch
        verified = self.told.verified
        if len(self.verified) == len(self.plan):
            verified = all(switch.position in positions for positions in self.verified.values())
        return replace(
            self.told,
            position=switch.position,
            quality=switch.quality,
            reason=switch.reason,
            valid_until=_stamp(moment, switch.valid_until(moment.now)),
            last_seen_at=_stamp(moment, switch.seen_at),
            verified=verified,
            as_of=moment.wall,
        )


@dataclass(slots=True)
class News:
    """Events and the states that they lead to. They are stored together."""

    drafts: list[Draft] = field(default_factory=list)
    states: list[State] = field(default_factory=list)


class Yard:
    def __init__(self) -> None:
        self.bays: dict[str, Bay] = {}
        self.poles: dict[str, dict[str, list[Pole]]] = {}  # by camera, then by switch
        self.config_sha256 = ""

    def configure(
        self, plans: Mapping[str, tuple[PolePlan, ...]], stored: Mapping[str, State], moment: Moment
    ) -> News:
        """Switches whose plan is unchanged run on. The others start from their last known position."""
        news = self.retire([name for name, bay in self.bays.items() if plans.get(name) != bay.plan], moment)
        known = {**stored, **{state.switch: state for state in news.states}}
        self.poles = {}
        for name, plan in plans.items():
            if name not in self.bays:
                self.bays[name] = _start(name, plan, known.get(name), moment)
                news.states.append(self.bays[name].told)
            for pole in plan:
                on_camera = self.poles.setdefault(pole.camera, {}).setdefault(name, [])
                on_camera.append(self.bays[name].switch.poles[pole.id.pole])
        return news

    def retire(self, names: Iterable[str], moment: Moment) -> News:
        return unwatched([self.bays.pop(name).state(moment) for name in names], Reason.STOPPED, moment.wall)

    def observe(self, camera: str, observation: Observation, moment: Moment) -> News:
        news = News()
        for name, poles in self.poles.get(camera, {}).items():
            bay = self.bays[name]
            for plan in (plan for plan in bay.plan if plan.camera == camera):
                if sighting := observation.sightings.get(plan.id):
                    bay.switch.poles[plan.id.pole].see(sighting)
                    bay.verified[plan.id.pole] = observation.verified.get(plan.id, frozenset())
            for pole in poles:
                if observation.repeat:
                    pole.repeat(observation.at)
                if moment.now - observation.at > LATE_S:
                    pole.cause = pole.cause or Reason.LATE
            change = bay.switch.weigh()
            bay.switch.age(moment.now)
            if change:
                bay.told = replace(bay.told, since=moment.stamp(change.at))
                news.drafts.append(self._position_draft(bay.state(moment), change, observation, moment))
            self._tell(bay, moment, news, moved=change is not None)
        return news

    def lose(self, camera: str, cause: Reason) -> None:
        for poles in self.poles.get(camera, {}).values():
            for pole in poles:
                if cause is Reason.DETECTOR_DOWN:  # its frames are waiting, not lost
                    pole.cause = cause
                else:
                    pole.lose(cause)

    def age(self, moment: Moment) -> News:
        news = News()
        for bay in self.bays.values():
            bay.switch.age(moment.now)
            if (bay.switch.quality, bay.switch.reason) != (bay.told.quality, bay.told.reason):
                self._tell(bay, moment, news, moved=False)
        return news

    def states(self, moment: Moment) -> list[State]:
        return [bay.state(moment) for bay in self.bays.values()]

    def _tell(self, bay: Bay, moment: Moment, news: News, *, moved: bool) -> None:
        told, state = bay.told, bay.state(moment)
        if state.quality != told.quality:
            # If the supervisor itself was held up, the quality had lapsed before it could say so.
            lapsed = state.quality == Quality.INVALID and state.valid_until
            time = max(told.as_of, min(lapsed, moment.wall)) if lapsed else moment.wall
            news.drafts.append(_quality_draft(state, told.quality, min(time, moment.wall)))
        if moved or (state.quality, state.reason, state.verified) != (
            told.quality,
            told.reason,
            told.verified,
        ):
            bay.told = state
            news.states.append(state)

    def _position_draft(
        self, state: State, change: PositionChange, seen: Observation, moment: Moment
    ) -> Draft:
        details = _details(state) | {
            "previous": change.previous,
            "started_at": _stamp(moment, change.started_at),
            "confirmed_at": moment.wall,
            "while_unobserved": change.while_unobserved,
            "last_seen_at": _stamp(moment, change.last_seen_at),
            "poles": change.poles,
            "confidence": round(change.confidence, 3),
            "model": seen.models[state.switch].name,
            "model_sha256": seen.models[state.switch].sha256,
            "config_sha256": self.config_sha256,
        }
        return Draft("position", moment.stamp(change.at), details)


def unwatched(states: Iterable[State], reason: Reason, since: datetime) -> News:
    """Says that nobody watches these switches from that time on."""
    news = News()
    for before in states:
        time = max(since, before.as_of) if reason is Reason.DAEMON_DOWN else since
        state = replace(before, quality=Quality.INVALID, reason=reason, valid_until=None, as_of=time)
        news.states.append(state)
        if before.quality != Quality.INVALID:
            news.drafts.append(_quality_draft(state, before.quality, time))
    return news


def _start(name: str, plan: tuple[PolePlan, ...], known: State | None, moment: Moment) -> Bay:
    state = known or State(name, None, Quality.INVALID, None, None, None, None, False, moment.wall)
    state = replace(
        state, quality=Quality.INVALID, reason=Reason.STARTING, valid_until=None, as_of=moment.wall
    )
    seen_at = min(moment.at(state.last_seen_at), moment.now) if state.last_seen_at else NEVER
    position = Position(state.position) if state.position else None
    switch = Switch([pole.id.pole for pole in plan], plan[0].timers, position, seen_at)
    switch.provisional = plan[0].provisional
    return Bay(plan, switch, state, moment.now)


def _details(state: State) -> dict[str, object]:
    names = ("switch", "position", "quality", "reason", "since", "valid_until", "last_seen_at", "verified")
    return {name: getattr(state, name) for name in names}


def _quality_draft(state: State, previous: str, time: datetime) -> Draft:
    return Draft("quality", time, _details(state) | {"previous_quality": previous})


def _stamp(moment: Moment, at: float | None) -> datetime | None:
    return None if at is None or at == NEVER else moment.stamp(at)
