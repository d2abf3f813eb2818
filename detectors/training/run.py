"""How long a training runs, where, and what it starts from."""

import math
from dataclasses import dataclass
from pathlib import Path

from detectors.runtime.devices import Device


@dataclass(frozen=True, slots=True)
class Budget:
    """Training ends at whichever limit comes first, and the learning rate reaches zero there."""

    steps: int
    seconds: float = math.inf

    def spent(self, steps: int, seconds: float) -> float:
        return max(steps / self.steps, seconds / self.seconds)


@dataclass(frozen=True, slots=True)
class Run:
    out: Path  # the model file; its checkpoint and curves lie beside it
    steps: int | None = None  # by default, as the recipe says
    seconds: float = math.inf
    seed: int = 0
    threads: int = 1
    device: Device = Device.CPU
    start: Path | None = None  # a model to fine-tune
    pretrained: bool = True
    resume: bool = False

    @property
    def checkpoint(self) -> Path:
        return self.out.with_suffix(".checkpoint")

    def budget(self, steps: int) -> Budget:
        return Budget(self.steps or steps, self.seconds)
