"""Random draws that every part of the renderer uses."""

import math
from collections.abc import Sequence
from typing import TypeVar

import numpy as np

Rng = np.random.Generator
T = TypeVar("T")


def maybe(rng: Rng, chance: float) -> bool:
    return rng.random() < chance


def pick(rng: Rng, options: Sequence[T]) -> T:
    return options[int(rng.integers(len(options)))]


def side(rng: Rng) -> int:
    return 1 if maybe(rng, 0.5) else -1


def scale(rng: Rng, low: float, high: float) -> float:
    """Log-uniform: as many small sizes as large ones."""
    return low * math.pow(high / low, rng.random())
