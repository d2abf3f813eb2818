"""The reader: the first stages of a pretrained backbone, then attention across the whole crop."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from detectors.runtime.boxes import Size
from detectors.runtime.reader import CLASSES

PARTS = ("blade", "tip", "head")
BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
STRIDE = 16  # the backbone's last stage is left out: on so small a crop it costs more than attention does
MAP_STRIDE = 4
WIDTH, HEADS, DEPTH = 96, 4, 3
NOISE_FLOOR = 3.0  # grey levels; keeps a blank crop from being stretched into a textured one


class Outputs(NamedTuple):
    classes: Tensor  # logits
    travel: Tensor
    parts: Tensor  # logits: crops, PARTS, rows, columns
    features: Tensor


class Attention(nn.Module):
    """A transformer block, written out because torch's own exports to a far slower graph."""

    def __init__(self) -> None:
        super().__init__()
        self.ask = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 3 * WIDTH))
        self.merge = nn.Linear(WIDTH, WIDTH)
        self.mix = nn.Sequential(
            nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH)
        )

    def forward(self, cells: Tensor) -> Tensor:
        query, key, value = self.ask(cells).unflatten(2, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        weights = (query @ key.transpose(2, 3) * (WIDTH / HEADS) ** -0.5).softmax(3)
        cells = cells + self.merge((weights @ value).transpose(1, 2).flatten(2))
        return torch.add(cells, self.mix(cells))


class ReaderNetwork(nn.Module):
    def __init__(self, size: Size, pretrained: bool = True) -> None:
        import timm  # takes seconds, and the other networks do without it

        super().__init__()
        self.size = size
        source: Any = timm.create_model(BACKBONE, pretrained=pretrained, in_chans=1)
        source.prune_intermediate_layers(indices=(3,))
        self.early = nn.Sequential(source.conv_stem, source.bn1, source.blocks[0])
        self.late = source.blocks[1:]
        channels = source.feature_info[3]["num_chs"]
        self.grid = (size[1] // STRIDE, size[0] // STRIDE)
        self.embed = nn.Linear(channels, WIDTH)
        self.places = nn.Parameter(torch.randn(self.grid[0] * self.grid[1], WIDTH) * 0.3)
        self.attend = nn.Sequential(*(Attention() for _ in range(DEPTH)), nn.LayerNorm(WIDTH))
        self.judge = nn.Linear(WIDTH, len(CLASSES) + 1)
        self.locate = nn.Linear(WIDTH, len(PARTS) * (STRIDE // MAP_STRIDE) ** 2)
        nn.init.constant_(self.locate.bias, -3)  # parts cover little of a crop

    def forward(self, crops: Tensor) -> Outputs:
        """Takes grey crops, as bytes of any range: crops, rows, columns."""
        grey = crops.unsqueeze(1).float()
        grey = grey - grey.mean((2, 3), keepdim=True)
        grey = grey / (grey.square().mean((2, 3), keepdim=True).sqrt() + NOISE_FLOOR)
        seen = self.late(self.early(grey))
        cells = self.attend(self.embed(seen.flatten(2).transpose(1, 2)) + self.places)
        judged = self.judge(cells.mean(1))
        parts = functional.pixel_shuffle(self._as_map(self.locate(cells)), STRIDE // MAP_STRIDE)
        return Outputs(judged[:, :-1], judged[:, -1], parts, self._as_map(cells))

    def _as_map(self, cells: Tensor) -> Tensor:
        return cells.transpose(1, 2).reshape(-1, cells.shape[2], *self.grid)
