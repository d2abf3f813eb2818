"""Lets the three poles of a switch speak for each other, for as long as they move together."""

from collections.abc import Sequence
from dataclasses import replace

from detectors.runtime.reading import Reading

THIRD_POLE = 0.7  # the score for "open" that will do beside two clear gaps


def corroborated(regions: Sequence[Reading]) -> list[Reading]:
    """One gap with no blade to show for it may be something in front. Three at once are an open switch."""
    sure = sum(reading.gap_clear or reading.position == "open" for reading in regions)
    if len(regions) == 3 and sure >= 2 and all(reading.scores["open"] >= THIRD_POLE for reading in regions):
        return [replace(reading, position="open") for reading in regions]
    return list(regions)


class Corroboration:
    """A pole that is left behind and then hidden looks like a third gap, and so does one hidden beforehand.

    Either shows first as a gap beside a closed pole. From then until all read closed, each speaks for itself.
    """

    def __init__(self, confirm_s: float) -> None:
        self._confirm_s = confirm_s
        self._apart_since: float | None = None
        self._parted = False

    def weigh(self, regions: Sequence[Reading], at: float) -> list[Reading]:
        closed = [reading.position == "closed" for reading in regions]
        if all(closed):
            self._parted = False
        if not (any(closed) and any(reading.scores["open"] >= THIRD_POLE for reading in regions)):
            self._apart_since = None
        elif self._apart_since is None:
            self._apart_since = at
        elif at - self._apart_since >= self._confirm_s:
            self._parted = True
        return list(regions) if self._parted else corroborated(regions)
