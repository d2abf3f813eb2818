"""The one trainer. It knows nothing of any network's data or loss."""

import copy
import logging
import os
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pickle import UnpicklingError
from statistics import fmean
from typing import Any, Generic, TypeVar

import cv2
import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, distributed, nn

from detectors.errors import DetectorError
from detectors.runtime.devices import Device
from detectors.training.curves import Point, write_curves
from detectors.training.guards import replacing
from detectors.training.run import Budget, Run

log = logging.getLogger(__name__)
Network = TypeVar("Network", bound=nn.Module)

AVERAGED_SHARE = 0.03  # the weights are averaged over about this share of the steps so far
REPORT_EVERY_S = 60
SAVE_EVERY_S = 480  # so that an interrupted run leaves a model, and can be resumed


@dataclass(frozen=True, slots=True)
class Course(Generic[Network]):
    """What is particular to one network."""

    network: Network  # on the trainer's device
    optimisers: Sequence[torch.optim.Optimizer]
    losses: Callable[[int], Iterator[Tensor]]  # one for each step, from this step on
    save: Callable[
        [Network, int], dict[str, float]
    ]  # writes the model after so many steps; gives its figures
    warm_up: float = 0.03  # of the budget
    max_gradient: float = 2.0


class Trainer:
    """Make it before the network, since it sets the seed. Under torchrun, each process has its own."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.device = _device(run.device)
        self.rank, self.processes = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))
        torch.manual_seed(run.seed)
        torch.set_num_threads(run.threads)
        torch.backends.cudnn.benchmark = True
        cv2.setNumThreads(1)  # training pictures are too small to share out
        self._scaler = torch.GradScaler(enabled=self.device.type == "cuda")
        self._steps, self._seconds = 0, 0.0
        self._curve: list[Point] = []

    def fit(self, course: Course[Network], budget: Budget) -> None:
        if self.processes > 1:
            distributed.init_process_group("nccl" if self.device.type == "cuda" else "gloo")
            for tensor in course.network.state_dict().values():
                distributed.broadcast(first := tensor.contiguous(), 0)
                tensor.copy_(first)
        averaged = copy.deepcopy(course.network).eval()
        parts: list[Any] = [course.network, averaged, self._scaler, *course.optimisers]
        rates = [group["lr"] for optimiser in course.optimisers for group in optimiser.param_groups]
        if self._run.resume:
            self._resume(parts)
        pairs = [
            (mean, latest)
            for mean, latest in zip(
                *(net.state_dict().values() for net in (averaged, course.network)), strict=True
            )
            if mean.is_floating_point()
        ]
        losses = course.losses(self._steps)
        started, reported, saved = time.monotonic() - self._seconds, self._seconds, self._seconds
        recent = []
        console = Console(stderr=True)
        with Progress(console=console, disable=bool(self.rank) or not console.is_terminal) as bar:
            task = bar.add_task("Training", total=1)
            while (spent := budget.spent(self._steps, self._seconds)) < 1:
                spent = max(spent, budget.spent(self._steps + 1, 0) - 0.5 / budget.steps)
                groups = (group for optimiser in course.optimisers for group in optimiser.param_groups)
                for group, peak in zip(groups, rates, strict=True):
                    group["lr"] = peak * min(spent / course.warm_up, (1 - spent) / (1 - course.warm_up))
                recent.append(self._step(course, losses))
                self._steps += 1
                self._seconds = self._agreed(time.monotonic() - started)
                weight = min(1, 1 / (AVERAGED_SHARE * self._steps))
                torch._foreach_lerp_([mean for mean, _ in pairs], [latest for _, latest in pairs], weight)
                bar.update(task, completed=spent)
                if self._seconds - reported > REPORT_EVERY_S:
                    self._report(recent, spent)
                    reported = self._seconds
                if self._seconds - saved > SAVE_EVERY_S:
                    self._save(course, averaged, parts)
                    saved = self._seconds
        if recent:
            self._report(recent, 1)
        self._save(course, averaged, parts)
        if self.processes > 1:
            distributed.destroy_process_group()

    def _step(self, course: Course[Network], losses: Iterator[Tensor]) -> Tensor:
        with torch.autocast("cuda", enabled=self._scaler.is_enabled()):
            loss = next(losses)
        course.network.zero_grad()
        torch.autograd.backward(self._scaler.scale(loss))
        weights = [weight for weight in course.network.parameters() if weight.grad is not None]
        if self.processes > 1:
            _average([weight.grad for weight in weights if weight.grad is not None], self.processes)
        for optimiser in course.optimisers:
            self._scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(weights, course.max_gradient)
        for optimiser in course.optimisers:
            self._scaler.step(optimiser)
        self._scaler.update()
        return loss.detach()

    def _agreed(self, seconds: float) -> float:
        """One clock for all processes, so that they take the same steps and stop together."""
        if self.processes == 1:
            return seconds
        shared = torch.tensor(seconds, device=self.device)
        distributed.broadcast(shared, 0)
        return shared.item()

    def _report(self, recent: list[Tensor], spent: float) -> None:
        loss = fmean(map(float, recent))
        recent.clear()
        self._curve.append({"step": self._steps, "seconds": round(self._seconds, 1), "loss": loss})
        if not self.rank:
            log.info("%3.0f%%  step %d  loss %.3f", spent * 100, self._steps, loss)

    def _save(self, course: Course[Network], averaged: Network, parts: Sequence[Any]) -> None:
        if self.rank:
            return
        if not all(weight.isfinite().all() for weight in averaged.parameters()):
            raise DetectorError(f"training diverged by step {self._steps}; start again at a lower rate")
        progress = self._steps, self._seconds, self._curve
        with replacing(self._run.checkpoint) as path:
            torch.save({"parts": [part.state_dict() for part in parts], "progress": progress}, path)
        if figures := course.save(averaged, self._steps):
            log.info("  ".join(f"{name} {value:.3f}" for name, value in figures.items()))
            self._curve.append({"step": self._steps, "seconds": round(self._seconds, 1), **figures})
        write_curves(self._curve, self._run.out)

    def _resume(self, parts: Sequence[Any]) -> None:
        try:
            stored = torch.load(self._run.checkpoint, self.device)
            for part, state in zip(parts, stored["parts"], strict=True):
                if state:  # a run on the CPU has no scaler's state
                    part.load_state_dict(state)
            self._steps, self._seconds, self._curve = stored["progress"]
        except (OSError, EOFError, UnpicklingError, RuntimeError, KeyError, ValueError) as error:
            raise DetectorError(
                f"{self._run.checkpoint}: no checkpoint of this training; "
                "resume with the data and settings that it began with, or leave out --resume"
            ) from error


def _device(asked: Device) -> torch.device:
    if asked is not Device.CPU and torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)))
        return torch.device("cuda", torch.cuda.current_device())
    if asked is Device.CUDA:
        raise DetectorError('device "cuda": torch finds no card; mend the driver or torch, or choose "cpu"')
    return torch.device("cpu")


def _average(gradients: list[Tensor], processes: int) -> None:
    """In one message: these networks are so small that overlapping it with the backward pass gains little."""
    joined = torch.cat([gradient.flatten() for gradient in gradients]) / processes
    distributed.all_reduce(joined)
    for gradient, mean in zip(
        gradients, torch.split(joined, [one.numel() for one in gradients]), strict=True
    ):
        gradient.copy_(mean.view(gradient.shape))
