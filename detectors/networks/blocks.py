"""The convolution blocks of YOLOv8 and of EMB-YOLO's backbone."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional


class Conv(nn.Sequential):
    def __init__(
        self, inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1, act: bool = True
    ) -> None:
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False),
            nn.BatchNorm2d(outputs, eps=1e-3, momentum=0.03),
            nn.SiLU() if act else nn.Identity(),
        )


def separable(inputs: int, outputs: int, kernel: int, stride: int) -> nn.Module:
    return nn.Sequential(Conv(inputs, inputs, kernel, stride, inputs, act=False), Conv(inputs, outputs))


class Residual(nn.Sequential):
    def forward(self, maps: Tensor) -> Tensor:
        return torch.add(maps, super().forward(maps))  # type: ignore[no-untyped-call]


def bottleneck(width: int, shortcut: bool = True) -> nn.Module:
    return (Residual if shortcut else nn.Sequential)(Conv(width, width, 3), Conv(width, width, 3))


def embc(width: int, expansion: int, attention: Callable[[int], nn.Module]) -> nn.Module:
    """The paper's equations 1 to 7: widen, filter each channel, attend, and narrow again."""
    wide = width * expansion
    return Residual(
        Conv(width, wide), Conv(wide, wide, 3, groups=wide), attention(wide), Conv(wide, width, act=False)
    )


class C2f(nn.Module):
    """Half of the channels go through a chain of blocks, and every link of the chain is kept.

    The two halves have a convolution each. That is the same sum as one that is split, and spares a copy.
    """

    def __init__(self, inputs: int, outputs: int, half: int, blocks: list[nn.Module]) -> None:
        super().__init__()
        self.skip, self.enter = Conv(inputs, half), Conv(inputs, half)
        self.blocks = nn.ModuleList(blocks)
        self.leave = Conv(half * (2 + len(blocks)), outputs)

    def forward(self, maps: Tensor) -> Tensor:
        links = [self.skip(maps), self.enter(maps)]
        for block in self.blocks:
            links.append(block(links[-1]))
        joined: Tensor = self.leave(torch.cat(links, 1))
        return joined


class PoolingPyramid(nn.Module):
    """YOLOv8's SPPF."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.enter, self.leave = Conv(width, width // 2), Conv(width * 2, width)

    def forward(self, maps: Tensor) -> Tensor:
        levels = [self.enter(maps)]
        for _ in range(3):
            levels.append(functional.max_pool2d(levels[-1], 5, 1, 2))
        joined: Tensor = self.leave(torch.cat(levels, 1))
        return joined
