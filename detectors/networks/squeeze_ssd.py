"""Sq1_0_c and its variants: SSD on a SqueezeNet with bypass connections, for infrared pictures."""

from functools import cache
from math import sqrt
from operator import lt
from typing import NamedTuple

import torch
from torch import Tensor, nn

from detectors.errors import DetectorError
from detectors.networks.boxes import BoxNetwork

SIDE = 300
GRIDS = (19, 10, 5, 3, 2, 1)  # fire9, fire10 and the four extra layers
SMALLEST, LARGEST = 0.2, 0.9
RATIOS = (1 / 3, 1 / 2, 1, 2, 3)
BOXES_A_CELL = len(RATIOS) + 1
CENTRE_UNIT, SIZE_UNIT = 0.1, 0.2  # of the offsets from a default box

# The stem's channels, its kernel, and the fire modules that a pooling comes before.
BACKBONES = {"1_0": (96, 7, (5, 9, 10)), "1_1": (64, 3, (4, 6, 10))}
BYPASSES = ("none", "simple", "complex")
# The squeezed and the full channels of fire2 to fire10, and of the extra layers.
FIRES = ((16, 128), (16, 128), (32, 256), (32, 256), (48, 384), (48, 384), (64, 512), (64, 512), (64, 512))
EXTRAS = ((128, 256), (64, 128), (64, 128), (64, 128))
SLIM_STEM = 16
SLIM_FIRES = ((8, 16), (8, 16), (8, 32), (16, 32), (24, 64), (24, 64), (32, 128), (48, 128), (64, 128))
SLIM_EXTRAS = ((48, 96), (32, 64), (32, 64), (32, 64))


class Outputs(NamedTuple):
    offsets: Tensor  # pictures, default boxes, 4
    logits: Tensor  # the same, with the background first and then each class
    defaults: Tensor  # each default box's centre and size, in pixels


def _normed(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Sequential:
    """The batch normalisation folds away at export."""
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Fire(nn.Module):
    def __init__(self, inputs: int, squeezed: int, outputs: int, bypass: nn.Module | None) -> None:
        super().__init__()
        self.squeeze = _normed(inputs, squeezed, 1)
        self.narrow = _normed(squeezed, outputs // 2, 1)
        self.wide = _normed(squeezed, outputs // 2, 3)
        self.bypass = bypass

    def forward(self, features: Tensor) -> Tensor:
        squeezed = self.squeeze(features).relu_()
        expanded = torch.cat((self.narrow(squeezed), self.wide(squeezed)), 1).relu_()
        return expanded if self.bypass is None else expanded + self.bypass(features)


def _bypass(kind: str, number: int, inputs: int, outputs: int) -> nn.Module | None:
    """A simple one needs as many channels in as out. A complex one is a 1x1 convolution around the rest."""
    if number % 2 or number == 10:
        return None if kind == "none" else nn.Identity()
    return nn.Conv2d(inputs, outputs, 1, bias=False) if kind == "complex" else None


class SqueezeSsd(BoxNetwork):
    """A slim one has the same layers with a tenth of the arithmetic, and can grow into the full one."""

    def __init__(
        self, classes: int, backbone: str | int = "1_0", bypass: str = "complex", slim: bool = False
    ) -> None:
        super().__init__()
        backbone = "_".join(str(backbone).replace("_", ""))  # TOML reads a bare 1_0 as ten
        for name, value, known in (("backbone", backbone, BACKBONES), ("bypass", bypass, BYPASSES)):
            if value not in known:
                raise DetectorError(f'no {name} "{value}"; use one of: {", ".join(known)}')
        self.channels, self.stride = 1, 0
        self._columns = 4 + 1 + classes
        width, kernel, pooled = BACKBONES[backbone]
        width = SLIM_STEM if slim else width
        layers: list[nn.Module] = [
            nn.Conv2d(1, width, kernel, 2, kernel // 2),
            nn.MaxPool2d(3, 2, 1),
            nn.ReLU(),
        ]
        self.stages, self.heads = nn.ModuleList(), nn.ModuleList()

        def detect_here() -> None:
            self.stages.append(nn.Sequential(*layers))
            self.heads.append(nn.Conv2d(width, BOXES_A_CELL * self._columns, 3, padding=1))
            layers.clear()

        for number, (squeezed, outputs) in enumerate(SLIM_FIRES if slim else FIRES, 2):
            if number in pooled:
                layers.append(nn.MaxPool2d(3, 2, 1))
            layers.append(Fire(width, squeezed, outputs, _bypass(bypass, number, width, outputs)))
            width = outputs
            if number >= 9:
                detect_here()
        for squeezed, outputs in SLIM_EXTRAS if slim else EXTRAS:
            layers += [_normed(width, squeezed, 1), nn.ReLU(), _normed(squeezed, outputs, 3, 2), nn.ReLU()]
            width = outputs
            detect_here()
        for name, values in self.heads.named_parameters():
            nn.init.zeros_(values)
            if name.endswith("bias"):
                values.data.view(BOXES_A_CELL, -1)[:, 4] = 4  # nearly everything is background

    def forward(self, pictures: Tensor) -> Outputs:
        centred = pictures - pictures.mean((2, 3), keepdim=True)
        features = centred / (centred.square().mean((2, 3), keepdim=True) + 1e-3).sqrt()
        outputs, defaults = [], []
        for level, (stage, head) in enumerate(zip(self.stages, self.heads, strict=True)):
            features = stage(features)
            outputs.append(head(features).permute(0, 2, 3, 1).reshape(pictures.shape[0], -1, self._columns))
            defaults.append(default_boxes(level, *map(int, features.shape[2:]), features.device))
        joined = torch.cat(outputs, 1)
        return Outputs(joined[..., :4], joined[..., 4:], torch.cat(defaults))

    def decode(self, raw: Outputs) -> tuple[Tensor, Tensor]:
        centres = raw.defaults[:, :2] + raw.offsets[..., :2] * CENTRE_UNIT * raw.defaults[:, 2:]
        sizes = raw.defaults[:, 2:] * (raw.offsets[..., 2:] * SIZE_UNIT).exp()
        return torch.cat((centres - sizes / 2, centres + sizes / 2), -1), raw.logits.softmax(-1)[..., 1:]

    @torch.no_grad()
    def start_from(self, source: BoxNetwork) -> None:
        """Takes over a slimmer network's channels. The new ones feed nothing yet, so it answers the same."""
        state = source.state_dict()
        for name, own in self.state_dict().items():
            theirs = state.get(name)
            if theirs is None or own.shape[2:] != theirs.shape[2:] or any(map(lt, own.shape, theirs.shape)):
                continue
            # Spread evenly, a channel keeps its place through a fire module's two halves.
            places = [
                torch.arange(fewer) * more // fewer
                for more, fewer in zip(own.shape[:2], theirs.shape[:2], strict=True)
            ]
            if len(places) == 2:
                own[places[0]] = 0
            own[torch.meshgrid(*places, indexing="ij") if places else ()] = theirs


@cache  # also since a CUDA graph cannot record a copy to the card
def default_boxes(level: int, rows: int, columns: int, device: torch.device) -> Tensor:
    """Those of a 300x300 picture, or of as much of its top left as a smaller one covers."""
    step = (LARGEST - SMALLEST) / (len(GRIDS) - 1)
    scale = SMALLEST + step * level
    shapes = [(scale * sqrt(ratio), scale / sqrt(ratio)) for ratio in RATIOS]
    shapes.append((sqrt(scale * (scale + step)),) * 2)
    y, x = torch.meshgrid(torch.arange(rows) + 0.5, torch.arange(columns) + 0.5, indexing="ij")
    centres = torch.stack((x, y), -1).view(-1, 1, 2) / GRIDS[level]
    sizes = torch.tensor(shapes).expand(len(centres), -1, -1)
    return torch.cat((centres.expand_as(sizes), sizes), -1).view(-1, 4).to(device) * SIDE
