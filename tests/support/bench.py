"""A switch on a fake clock."""

from daemon.config.settings import Timers
from daemon.switches.switch import Switch
from daemon.switches.terms import Position, Reason, Sighting

STEP_S = 0.2
# A capital is a blade at rest, and a small letter a moving one. See also `Bench.show`.
LETTERS = {"O": Position.OPEN, "C": Position.CLOSED, "I": Position.INTERMEDIATE}
REASONS = {"?": Reason.UNREADABLE, "#": Reason.VIEW_OBSCURED, ">": Reason.VIEW_MOVED}


class Bench:
    def __init__(self, poles="ABC", position=None, seen_at=float("-inf"), **timers):
        self.switch = Switch(poles, Timers(**timers), position, seen_at)
        self.now = 0.0
        self.changes = []  # each with the time of its confirming
        self.qualities = [self.switch.quality]

    def show(self, poles, seconds, step_s=STEP_S):
        """One character a pole: a letter, a reason, `=` for a repeated frame, or `-` for no frame."""
        for _ in range(round(seconds / step_s)):
            for pole, mark in zip(self.switch.poles.values(), poles, strict=True):
                if mark == "=":
                    pole.repeat(self.now)
                elif mark in REASONS:
                    pole.see(Sighting(self.now, None, reason=REASONS[mark]))
                elif mark != "-":
                    pole.see(Sighting(self.now, LETTERS[mark.upper()], mark.islower(), 0.9))
            if change := self.switch.weigh():
                self.changes.append((change, self.now))
            self.switch.age(self.now)
            if self.switch.quality != self.qualities[-1]:
                self.qualities.append(self.switch.quality)
            self.now = round(self.now + step_s, 6)
        return self

    @property
    def positions(self):
        return [change.position for change, _ in self.changes]

    @property
    def state(self):
        return self.switch.position, self.switch.quality, self.switch.reason


def closed(**timers):
    """A switch that has been seen closed from 0 s to 10 s."""
    bench = Bench(**timers).show("CCC", 10)
    bench.changes, bench.qualities = [], ["good"]
    return bench
