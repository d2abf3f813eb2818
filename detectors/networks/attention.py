"""The attention modules of the paper's table 3. Each takes a count of channels, and keeps the shape."""

from collections.abc import Callable

import torch
from torch import Tensor, nn

from detectors.networks.blocks import Conv

REDUCTION = 16


class Ela(nn.Module):
    """Efficient local attention: a gate for each row and each column, from its mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mix = nn.Conv2d(width, width, 1, bias=False)
        self.norm = nn.GroupNorm(16, width)
        # The gates depend on the whole picture. They start even, so that they are used only where they help.
        nn.init.zeros_(self.norm.weight)

    def forward(self, maps: Tensor) -> Tensor:
        rows, columns = (self.norm(self.mix(maps.mean(axis, keepdim=True))).sigmoid() for axis in (3, 2))
        return torch.mul(maps * rows, columns)


def _squeezer(width: int) -> nn.Module:
    narrow = max(width // REDUCTION, 4)
    return nn.Sequential(nn.Conv2d(width, narrow, 1), nn.ReLU(), nn.Conv2d(narrow, width, 1))


class SqueezeExcite(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weigh = _squeezer(width)

    def forward(self, maps: Tensor) -> Tensor:
        return maps * torch.sigmoid(self.weigh(maps.mean((2, 3), keepdim=True)))


class Cbam(nn.Module):
    """A gate for each channel, then for each place, both from means and maxima."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weigh = _squeezer(width)
        self.locate = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, maps: Tensor) -> Tensor:
        mean, peak = maps.mean((2, 3), keepdim=True), maps.amax((2, 3), keepdim=True)
        maps = maps * torch.sigmoid(self.weigh(mean) + self.weigh(peak))
        summary = torch.cat((maps.mean(1, keepdim=True), maps.amax(1, keepdim=True)), 1)
        return maps * torch.sigmoid(self.locate(summary))


def _strips(maps: Tensor, mix: nn.Module) -> tuple[Tensor, Tensor]:
    """The means of the rows and of the columns, put end to end through `mix`."""
    joined = mix(torch.cat((maps.mean(3, keepdim=True), maps.mean(2).unsqueeze(3)), 2))
    return joined[:, :, : maps.shape[2]], joined[:, :, maps.shape[2] :].transpose(2, 3)


class CoordinateAttention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        narrow = max(width // REDUCTION, 8)
        self.mix = Conv(width, narrow)
        self.rows, self.columns = nn.Conv2d(narrow, width, 1), nn.Conv2d(narrow, width, 1)

    def forward(self, maps: Tensor) -> Tensor:
        rows, columns = _strips(maps, self.mix)
        return maps * torch.sigmoid(self.rows(rows)) * torch.sigmoid(self.columns(columns))


class MultiScaleAttention(nn.Module):
    """EMA: in each group of channels, a strip-gated view and a 3x3 view weigh each other's places."""

    GROUPS = 8

    def __init__(self, width: int) -> None:
        super().__init__()
        self.part = part = width // self.GROUPS
        self.mix, self.near = nn.Conv2d(part, part, 1), nn.Conv2d(part, part, 3, padding=1)
        self.norm = nn.GroupNorm(part, part)

    def forward(self, maps: Tensor) -> Tensor:
        groups = maps.reshape(-1, self.part, maps.shape[2], maps.shape[3])
        rows, columns = _strips(groups, self.mix)
        far, near = self.norm(groups * rows.sigmoid() * columns.sigmoid()), self.near(groups)
        votes = far.mean((2, 3), keepdim=True).softmax(1) * near
        votes = votes + near.mean((2, 3), keepdim=True).softmax(1) * far
        return (groups * torch.sigmoid(votes.sum(1, keepdim=True))).reshape(maps.shape)


ATTENTIONS: dict[str, Callable[[int], nn.Module]] = {
    "ela": Ela,
    "ca": CoordinateAttention,
    "se": SqueezeExcite,
    "cbam": Cbam,
    "ema": MultiScaleAttention,
}
