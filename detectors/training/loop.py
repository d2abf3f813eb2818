"""The one training loop. It knows nothing of any network's data or loss."""

import copy
import logging
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TypeVar

import torch
from torch import Tensor, nn

log = logging.getLogger(__name__)
Network = TypeVar("Network", bound=nn.Module)

WARM_UP = 0.03  # of the budget
MAX_GRADIENT = 2.0
AVERAGED_SHARE = 0.03  # the weights are averaged over about this share of the steps so far
REPORT_EVERY_S = 60
YIELD_EVERY_S = 480  # so that an interrupted run leaves a model


@dataclass(frozen=True, slots=True)
class Budget:
    """Training ends at whichever limit comes first, and the learning rate reaches zero there."""

    steps: int
    seconds: float = float("inf")

    def spent(self, steps: int, seconds: float) -> float:
        return max(steps / self.steps, seconds / self.seconds)


def fit(
    network: Network,
    optimisers: Sequence[torch.optim.Optimizer],
    losses: Iterator[Tensor],
    budget: Budget,
) -> Iterator[tuple[Network, int]]:
    """Takes a step for each loss. Yields the averaged network and the step count now and then, and last."""
    rates = [(group, group["lr"]) for optimiser in optimisers for group in optimiser.param_groups]
    averaged = copy.deepcopy(network).eval()
    started = reported = yielded = time.monotonic()
    steps = 0
    recent = []
    while (spent := budget.spent(steps, time.monotonic() - started)) < 1:
        for group, peak in rates:
            group["lr"] = peak * min(spent / WARM_UP, (1 - spent) / (1 - WARM_UP))
        loss = next(losses)
        network.zero_grad()
        torch.autograd.backward(loss)
        nn.utils.clip_grad_norm_(network.parameters(), MAX_GRADIENT)
        for optimiser in optimisers:
            optimiser.step()
        steps += 1
        _follow(averaged, network, min(1, 1 / (AVERAGED_SHARE * steps)))
        recent.append(loss.item())
        if time.monotonic() - reported > REPORT_EVERY_S:
            log.info("%3.0f%%  step %d  loss %.3f", spent * 100, steps, fmean(recent))
            reported, recent = time.monotonic(), []
        if time.monotonic() - yielded > YIELD_EVERY_S:
            yield averaged, steps
            yielded = time.monotonic()
    yield averaged, steps


def _follow(averaged: nn.Module, network: nn.Module, weight: float) -> None:
    for mean, latest in zip(averaged.state_dict().values(), network.state_dict().values(), strict=True):
        if mean.is_floating_point():
            mean.lerp_(latest, weight)
