"""What the centre has of one site's sequence, and what it lacks. Pure logic.

A gap keeps a run of the history's numbers free. Its events take them whenever they come, so the order of
the numbers is always the site's own, and every query and view works as it does at the site.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Literal

TAIL_EVENTS = 1_000_000
MAX_EPOCHS = 100


@dataclass(frozen=True, slots=True)
class Gap:
    epoch: str
    first_seq: int
    last_seq: int
    number: int  # kept free for the first
    # lost: the site no longer has them. tail: an epoch has ended, and perhaps its last events never came.
    standing: Literal["missing", "lost", "tail"]
    since: datetime | str | None  # the time of the event before

    def part(self, first_seq: int, last_seq: int) -> list["Gap"]:
        first_seq, last_seq = max(first_seq, self.first_seq), min(last_seq, self.last_seq)
        number = self.number + first_seq - self.first_seq
        return (
            [replace(self, first_seq=first_seq, last_seq=last_seq, number=number)]
            if first_seq <= last_seq
            else []
        )


class Ledger:
    def __init__(
        self,
        epoch: str | None,
        epochs: dict[str, int],
        event_at: datetime | str | None,
        load_gaps: Callable[[], list[Gap]],
        take_numbers: Callable[[int], int],
    ) -> None:
        """`take_numbers` gives out a run of so many, and returns its first."""
        self.epoch = epoch
        self.epochs = epochs  # the last `seq` that each is known to have reached
        self.event_at = event_at
        self.gaps_changed = False
        self.broken = False  # a gap has opened since this was last reset
        self._load_gaps = load_gaps
        self._take_numbers = take_numbers

    @cached_property
    def gaps(self) -> list[Gap]:
        return self._load_gaps()

    def is_at(self, epoch: str, seq: int) -> bool:
        return (epoch, seq) == (self.epoch, self.epochs.get(epoch))

    def place(self, epoch: str, seq: int, time: str) -> tuple[int, bool] | None:
        """An event's number, and whether it fills a gap. None for a repeat."""
        reached = self.epochs.get(epoch, 0)
        if epoch != self.epoch or seq <= reached:
            for gap in self.gaps:
                if gap.epoch == epoch and gap.first_seq <= seq <= gap.last_seq:
                    self.epochs[epoch] = max(reached, seq)
                    before = gap.part(0, seq - 1)
                    before = (
                        [replace(one, standing="missing") for one in before]
                        if gap.standing == "tail"
                        else before
                    )
                    self._replace(gap, before + gap.part(seq + 1, gap.last_seq))
                    return gap.number + seq - gap.first_seq, True
            if seq <= reached:
                return None
        self.reach(epoch, seq - 1)
        self.epochs[epoch], self.event_at = seq, time
        return self._take_numbers(1), False

    def reach(self, epoch: str, seq: int) -> None:
        """The site is in this epoch, and has sent everything up to `seq`."""
        if epoch != self.epoch:
            for gap in [gap for gap in self.gaps if gap.epoch == epoch and gap.standing == "tail"]:
                self._replace(gap, [])
            if self.epoch:
                self._open(self.epoch, TAIL_EVENTS, "tail")
            if len(self.epochs) >= MAX_EPOCHS and epoch not in self.epochs:
                del self.epochs[next(iter(self.epochs))]
            self.epoch = epoch
        if (count := seq - self.epochs.setdefault(epoch, 0)) > 0:
            self._open(epoch, count, "missing")
            self.epochs[epoch] = seq

    def give_up(self, epoch: str, first_seq: int, last_seq: int) -> None:
        """The site has sent all that it has of this range."""
        for gap in [gap for gap in self.gaps if gap.epoch == epoch and gap.standing != "lost"]:
            if within := gap.part(first_seq, last_seq):
                lost = [replace(within[0], standing="lost")] if gap.standing == "missing" else []
                self._replace(gap, gap.part(0, first_seq - 1) + lost + gap.part(last_seq + 1, gap.last_seq))

    def _open(self, epoch: str, count: int, standing: Literal["missing", "tail"]) -> None:
        reached = self.epochs[epoch]
        self.gaps.append(
            Gap(epoch, reached + 1, reached + count, self._take_numbers(count), standing, self.event_at)
        )
        self.gaps_changed = self.broken = True

    def _replace(self, gap: Gap, parts: list[Gap]) -> None:
        self.gaps.remove(gap)
        self.gaps += parts
        self.gaps_changed = True
