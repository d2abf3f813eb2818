"""Holds the record of a fault run against the promises."""

from bisect import bisect
from collections import Counter
from datetime import datetime
from itertools import pairwise
from math import inf

from tests.support.fault_run import INVALID_AFTER_S

VISIBLE_S = 5
SLACK_S = 0.5  # the run looks ten times a second, and a camera sends five pictures
HOUR = 3600


def check(record):
    """The figures, and every broken promise."""
    figures = Counter(events=len(record.stored), faults=record.faults.total())
    problems = list(_delivery(record, figures))
    for switch in record.holds:
        problems += [
            f"{switch}: {p}"
            for p in (*_changes(record, switch, figures), *_validity(record, switch, figures))
        ]
    return figures, problems


def _seconds(stamp):
    return datetime.fromisoformat(stamp).timestamp()


def _true_time(record, stamp):
    """The clock steps by whole hours, and a run is shorter than one."""
    began = min(holds[0][0] for holds in record.holds.values()) - 60
    return began + (_seconds(stamp) - record.wall_offset_s - began) % HOUR


def _delivery(record, figures):
    arrived = [message.payload for message in record.messages if "/event/" in message.topic]
    once = list({event["id"]: event for event in arrived}.values())
    figures.update(repeats=len(arrived) - len(once), epochs=len({event["epoch"] for event in record.stored}))
    for receiver, events in (("the subscriber", once), ("PostgreSQL", record.copied)):
        if events != record.stored:
            yield f"{receiver} has {len(events)} events, not the {len(record.stored)} stored ones in order"
    last = Counter()
    for event in once:
        if event["seq"] != last[event["epoch"]] + 1:
            yield f"seq jumps from {last[event['epoch']]} to {event['seq']}"
        last[event["epoch"]] = event["seq"]
    if "Traceback" in record.log:
        yield "the log has a traceback"


def _changes(record, switch, figures):
    holds, told = record.holds[switch], Counter()
    events = [
        event for event in record.stored if (event["kind"], event.get("switch")) == ("position", switch)
    ]
    for event in events:
        index = bisect([since for since, _ in holds], _true_time(record, event["time"]) + SLACK_S) - 1
        told[index] += 1
        if holds[index][1] != event["position"] or told[index] > 1:
            yield f"event {event['seq']} ({event['position']}) is invented"
    reported = None
    for index, ((since, position), (until, _)) in enumerate(pairwise([*holds, (inf, None)])):
        visible = any(min(until, to) - max(since, start) >= VISIBLE_S for start, to in record.sight[switch])
        figures.update({"changes": index > 0, "visible for 5 s": index > 0 and visible})
        figures.update({"reported": index > 0 and told[index]})
        reported = position if told[index] else reported
        # After a missed change, the change back is no news.
        if (visible or until == inf) and reported != position:
            yield f"change {index} to {position}, at {since:.1f}, has no event"


def _validity(record, switch, figures):
    """The consumer counts `valid_until` from `as_of`, as the manual says, so a wrong clock cannot fool it."""
    spans = record.sight[switch]
    blind = [(to, start) for (_, to), (start, _) in pairwise(spans) if start - to > INVALID_AFTER_S + SLACK_S]
    figures["blind spells past invalid_after_s"] += len(blind)
    states = [message for message in record.messages if message.topic.endswith(f"/state/{switch}")]
    for message, following in pairwise(states):
        state = message.payload
        if state["quality"] != "good":
            continue
        literal = _seconds(state["valid_until"]) - record.wall_offset_s
        counted = message.at + _seconds(state["valid_until"]) - _seconds(state["as_of"])
        for lost_at, back_at in blind:
            from_ = max(message.at, lost_at + INVALID_AFTER_S + SLACK_S)
            if from_ < min(literal, counted, following.at, back_at):
                yield f"good quality at {from_:.1f}, though unseen since {lost_at:.1f}"
            elif from_ < min(literal, following.at, back_at):
                figures["spells in which only as_of showed the clock to be ahead"] += 1
