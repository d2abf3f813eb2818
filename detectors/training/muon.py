"""Muon (Jordan and others, 2024): momentum whose step is made orthogonal, for weight matrices.

torch's own version takes no convolution kernels and works in bfloat16, which most CPUs only emulate.
"""

from collections.abc import Iterable
from functools import reduce
from typing import Any

import torch
from torch import Tensor

MOMENTUM = 0.9
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ITERATIONS = 4
ADAM_LIKE = 0.2  # the size of AdamW's steps, so that both take the same learning rate


class Muon(torch.optim.Optimizer):
    def __init__(self, groups: Iterable[dict[str, Any]], weight_decay: float) -> None:
        super().__init__(groups, {"weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]  # takes no closure
        for group in self.param_groups:
            for weight in group["params"]:
                if weight.grad is None:
                    continue
                velocity = self.state[weight].setdefault("velocity", torch.zeros_like(weight))
                velocity.lerp_(weight.grad, 1 - MOMENTUM)
                ahead = weight.grad.lerp(velocity, MOMENTUM).flatten(1)
                rate = group["lr"] * ADAM_LIKE * max(ahead.shape) ** 0.5
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(_orthogonal(ahead).reshape(weight.shape), alpha=rate)


def _orthogonal(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    a, b, c = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    # Kernels are far wider than tall, so the iteration runs on the small Gram matrix alone.
    gram, factors = matrix @ matrix.T, [matrix]
    for left in reversed(range(ITERATIONS)):
        factor = torch.addmm(gram, gram, gram, beta=b, alpha=c)
        factor.diagonal().add_(a)
        factors.insert(0, factor)
        if left:
            gram = factor @ gram @ factor
    return reduce(torch.matmul, factors)
