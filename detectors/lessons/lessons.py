"""The lessons of one region, and what they make of a reading."""

from collections.abc import Sequence
from dataclasses import replace
from math import log

from detectors.lessons.example import OPPOSITE, End, Example, is_risky
from detectors.lessons.memory import Memory
from detectors.lessons.objections import implausible
from detectors.lessons.sketch import Sketch
from detectors.runtime.crops import Grey
from detectors.runtime.reading import Reading

TAUGHT_SHARE = 0.98  # of the scores, which goes to a recognised position
MAX_SWING = 2.0  # in log odds: a reader that has turned further from a lesson has seen something new
SCORE_RANGE = (1e-4, 0.8)  # from "sure" down to "fairly sure" is no turn


class Lessons:
    def __init__(self, examples: Sequence[Example], earthing: bool = False) -> None:
        self._earthing = earthing
        self._misread = [example for example in examples if example.misread]
        self._memories = {
            position: self._memory(taught)
            for position in OPPOSITE
            if (taught := [example for example in examples if example.position == position])
        }

    def adapt(self, crop: Grey, reading: Reading) -> Reading:
        # Also short of an answer, since the other poles may yet make it one.
        risky = any(reading.scores[end] >= 0.5 and is_risky(end, self._earthing) for end in OPPOSITE)
        agreed = all(position == reading.position for position in self._memories)
        if not self._memories or (agreed and not risky):
            return reading
        seen = Sketch(crop, reading)
        if risky and self._is_covered(seen):
            return _undecided(reading)
        if agreed:
            return reading
        recalled = [match for memory in self._memories.values() if (match := memory.recall(seen))]
        if len(recalled) > 1:
            return _undecided(reading)
        if recalled and not _has_turned(reading, example := recalled[0]):
            contested = reading.position == OPPOSITE[example.position] and not example.misread
            return _undecided(reading) if contested else _answering(reading, example.position)
        return _undecided(reading) if self._repeats_a_misreading(reading) else reading

    def objection(self, new: Sequence[Example], insist: bool = False) -> str | None:
        """Why a lesson, one or more pictures of one position, would make things worse, and the mend.

        `insist` overrules a reader that sees the opposite, but never in favour of a risky position.
        """
        for example in new:
            if reason := implausible(example, self._earthing, insist):
                return reason
        opposite = OPPOSITE[new[0].position]
        earlier = self._memories.get(opposite)
        if earlier and earlier.overlaps(self._memory(new)):
            return (
                f"it looks the same as an earlier lesson of {opposite}; "
                "undo that lesson if it was wrong, or draw the region where the blade shows"
            )
        return None

    def _is_covered(self, seen: Sketch) -> bool:
        memories = self._memories.values()
        return any(one.is_covered(seen) for one in memories) and not any(one.recall(seen) for one in memories)

    def _memory(self, examples: Sequence[Example]) -> Memory:
        return Memory(examples, is_risky(examples[0].position, self._earthing))

    def _repeats_a_misreading(self, reading: Reading) -> bool:
        """The reader gave this answer to a taught picture of the opposite, and is not much surer now."""
        return any(
            reading.position == example.reading.position and not _has_turned(reading, example)
            for example in self._misread
        )


def _has_turned(reading: Reading, example: Example) -> bool:
    then, now = (_log_odds(one.scores[example.position]) for one in (example.reading, reading))
    return then - now > MAX_SWING


def _log_odds(score: float) -> float:
    score = min(max(score, SCORE_RANGE[0]), SCORE_RANGE[1])
    return log(score / (1 - score))


def _answering(reading: Reading, position: End) -> Reading:
    if reading.position == position:
        return reading
    scores = {name: score * (1 - TAUGHT_SHARE) for name, score in reading.scores.items()}
    scores[position] += TAUGHT_SHARE
    return replace(reading, position=position, scores=scores)


def _undecided(reading: Reading) -> Reading:
    return replace(reading, position="unknown", scores=dict.fromkeys(reading.scores, 1 / len(reading.scores)))
