"""YOLOv8's neck, and the efficient-RepGDFPN.

Both take maps at strides 8, 16 and 32. They give the same three or, if `fine_only`, the first.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from detectors.networks.blocks import C2f, Conv, Residual, bottleneck

Levels = tuple[Tensor, ...]
WIDTHS = (64, 128, 256)


class PathAggregation(nn.Module):
    def __init__(self, fine_only: bool) -> None:
        super().__init__()
        self.fine_only = fine_only
        fine, middle, coarse = WIDTHS

        def fuse(inputs: int, outputs: int) -> nn.Module:
            return C2f(inputs, outputs, outputs // 2, [bottleneck(outputs // 2, shortcut=False)])

        self.up = nn.Upsample(scale_factor=2)
        self.inner, self.fine = fuse(coarse + middle, middle), fuse(middle + fine, fine)
        if not fine_only:
            self.down_fine, self.middle = Conv(fine, fine, 3, 2), fuse(fine + middle, middle)
            self.down_middle, self.coarse = Conv(middle, middle, 3, 2), fuse(middle + coarse, coarse)

    def forward(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> Levels:
        middle = self.inner(torch.cat((self.up(coarse), middle), 1))
        fine = self.fine(torch.cat((self.up(middle), fine), 1))
        if self.fine_only:
            return (fine,)
        middle = self.middle(torch.cat((self.down_fine(fine), middle), 1))
        return fine, middle, self.coarse(torch.cat((self.down_middle(middle), coarse), 1))


class GsConv(nn.Module):
    """Half of the outputs from a full convolution, and half from a depthwise one of those.

    A 1x1 convolution always follows, and would only unlearn a channel shuffle, so none is run.
    """

    def __init__(self, inputs: int, outputs: int, kernel: int, stride: int) -> None:
        super().__init__()
        half = outputs // 2
        self.dense, self.cheap = Conv(inputs, half, kernel, stride), Conv(half, half, 5, groups=half)

    def forward(self, maps: Tensor) -> Tensor:
        dense = self.dense(maps)
        return torch.cat((dense, self.cheap(dense)), 1)


class DySample(nn.Module):
    """Doubles a map's size by sampling it at places that it works out itself, for each group of channels."""

    GROUPS = 4
    SCOPE = 0.25

    def __init__(self, width: int) -> None:
        super().__init__()
        self.part = width // self.GROUPS
        self.shift = nn.Conv2d(width, self.GROUPS * 2 * 4, 1, bias=False)
        nn.init.normal_(self.shift.weight, std=0.001)

    def forward(self, maps: Tensor) -> Tensor:
        """Bilinear, by looking up each group's channels as a row: `grid_sample` is far slower on a CPU."""
        count, _, height, width = maps.shape
        x, y = self.places(maps)
        left, top = x.floor().clamp(max=width - 2), y.floor().clamp(max=height - 2)
        right_share, bottom_share = (
            (at - low).reshape(-1, 1).to(maps.dtype) for at, low in ((x, left), (y, top))
        )
        pictures, groups = (torch.arange(n, device=maps.device) for n in (count, self.GROUPS))
        cells = (pictures[:, None, None, None] * height + top.long()) * width + left.long()
        first = (cells * self.GROUPS + groups).reshape(-1)
        rows = maps.permute(0, 2, 3, 1).reshape(-1, self.part)

        def across(down: int) -> Tensor:
            # In a map of one cell's height or width, the neighbour that is missing has no share.
            one, other = (
                rows.index_select(0, (first + (down + n) * self.GROUPS).clamp(min=0)) for n in (0, 1)
            )
            return one + (other - one) * right_share

        upper = across(0)
        sampled = upper + (across(width) - upper) * bottom_share
        return sampled.reshape(count, height * 2, width * 2, self.part * self.GROUPS).permute(0, 3, 1, 2)

    def places(self, maps: Tensor) -> tuple[Tensor, Tensor]:
        """Where to sample, as x and y in cells: pictures, rows, columns, groups."""
        height, width = maps.shape[2:]
        shifts = functional.pixel_shuffle(self.shift(maps), 2).permute(0, 2, 3, 1).float() * self.SCOPE
        xs, ys = (torch.arange(n * 2, device=maps.device) / 2 - 0.25 for n in (width, height))
        x, y = xs[:, None] + shifts[..., ::2], ys[:, None, None] + shifts[..., 1::2]
        return x.relu().clamp(max=width - 1), y.relu().clamp(max=height - 1)


class RepBlock(nn.Module):
    """A 3x3 and a 1x1 convolution side by side, which `folding.fold` makes into one."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.wide = Conv(width, width, 3, act=False)
        self.point: Conv | None = Conv(width, width, act=False)

    def forward(self, maps: Tensor) -> Tensor:
        return functional.silu(self.wide(maps) if self.point is None else self.wide(maps) + self.point(maps))


class Fusion(nn.Module):
    """Joins maps of one size, each by a learnt share if `weighted` (equation 8), and mixes them."""

    EPSILON = 1e-4

    def __init__(self, inputs: Sequence[int], outputs: int, half: int, weighted: bool) -> None:
        super().__init__()
        self.shares = nn.Parameter(torch.ones(len(inputs))) if weighted else None
        self.mix = C2f(sum(inputs), outputs, half, [Residual(RepBlock(half), Conv(half, half, 3))])

    def forward(self, *maps: Tensor) -> Tensor:
        if self.shares is not None:
            shares = self.shares.relu() / (self.shares.relu().sum() + self.EPSILON)
            maps = tuple(one * shares[index] for index, one in enumerate(maps))
        mixed: Tensor = self.mix(torch.cat(maps, 1))
        return mixed


class RepGdfpn(nn.Module):
    """Wired as DAMO-YOLO's efficient-RepGFPN, which it is with all three settings off."""

    def __init__(self, gsconv: bool, weighted: bool, dysample: bool, fine_only: bool) -> None:
        super().__init__()
        self.fine_only = fine_only
        fine, middle, coarse = WIDTHS
        halved = (middle, fine) if fine_only else (middle, fine, fine, middle, middle)
        self.downs = nn.ModuleList((GsConv if gsconv else Conv)(width, width, 3, 2) for width in halved)
        self.ups = nn.ModuleList(
            DySample(middle) if dysample else nn.Upsample(scale_factor=2) for _ in range(2)
        )
        self.top = Fusion((coarse, middle), middle, 64, weighted)
        self.inner = Fusion((middle, middle, fine), middle, 64, weighted)
        self.fine = Fusion((middle, fine), fine, 32, weighted)
        if not fine_only:
            self.middle = Fusion((middle, fine), middle, 64, weighted)
            self.coarse = Fusion((middle, middle, middle), coarse, 96, weighted)

    def forward(self, fine: Tensor, middle: Tensor, coarse: Tensor) -> Levels:
        top = self.top(coarse, self.downs[0](middle))
        inner = self.inner(self.ups[0](top), middle, self.downs[1](fine))
        fine = self.fine(self.ups[1](inner), fine)
        if self.fine_only:
            return (fine,)
        middle = self.middle(inner, self.downs[2](fine))
        return fine, middle, self.coarse(top, self.downs[3](inner), self.downs[4](middle))
