"""The taught pictures of one position."""

from collections.abc import Sequence

from detectors.lessons.alignment import Gallery, refined
from detectors.lessons.change import change
from detectors.lessons.example import Example
from detectors.lessons.sketch import Sketch

# Each lies under the least change that a rendered blade made by moving; the risky one with more to spare.
MAX_CHANGE = 0.3
MAX_RISKY_CHANGE = 0.24


class Memory:
    def __init__(self, examples: Sequence[Example], risky: bool) -> None:
        self.examples = examples
        self._sketches = [Sketch(example.crop, example.reading) for example in examples]
        self._gallery = Gallery(self._sketches)
        self._max_change = MAX_RISKY_CHANGE if risky else MAX_CHANGE

    def recall(self, seen: Sketch) -> Example | None:
        """The nearest example, if nothing has moved since."""
        index, warp = self._gallery.nearest(seen)
        taught = self._sketches[index]
        unchanged = change(refined(warp, seen, taught), seen, taught) < self._max_change
        return self.examples[index] if unchanged else None
