"""Pauses between tries."""

import random


class Backoff:
    """Doubles up to a cap. The jitter keeps many cameras from coming back all at once."""

    def __init__(self, first_s: float, cap_s: float) -> None:
        self._first_s = self._next_s = first_s
        self._cap_s = cap_s

    def next(self) -> float:
        pause_s, self._next_s = self._next_s, min(2 * self._next_s, self._cap_s)
        return pause_s * random.uniform(0.5, 1)

    def reset(self) -> None:
        self._next_s = self._first_s
