"""The taught pictures of one position."""

from collections.abc import Sequence
from itertools import islice

from detectors.lessons.alignment import Gallery, refined
from detectors.lessons.change import change
from detectors.lessons.cover import is_covered
from detectors.lessons.example import Example
from detectors.lessons.sketch import Sketch

# About the least change that a rendered hairline blade made by moving, given a poor blade map.
MAX_CHANGE = 0.32
MAX_RISKY_CHANGE = 0.23
MAX_TRIED = 3  # bounds the time that a crop takes, however many lessons there are


class Memory:
    def __init__(self, examples: Sequence[Example], risky: bool) -> None:
        self._examples = examples
        self._sketches = [Sketch(example.crop, example.reading) for example in examples]
        self._gallery = Gallery(self._sketches)
        self._max_change = MAX_RISKY_CHANGE if risky else MAX_CHANGE

    def recall(self, seen: Sketch) -> Example | None:
        """An example since which nothing has moved."""
        for index, warp in islice(self._gallery.nearest(seen), MAX_TRIED):
            taught = self._sketches[index]
            if change(refined(warp, seen, taught), seen, taught) < self._max_change:
                return self._examples[index]
        return None

    def is_covered(self, seen: Sketch) -> bool:
        """Against the newest examples."""
        return any(is_covered(seen, taught) for taught in self._sketches[-MAX_TRIED:])

    def overlaps(self, other: "Memory") -> bool:
        """Whether either would take a picture of the other for its own."""
        return any(map(self.recall, other._sketches)) or any(map(other.recall, self._sketches))
