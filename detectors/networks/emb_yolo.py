"""EMB-YOLO, whose settings also give YOLOv8n and each variant in the paper."""

import math
from typing import Any, Literal, NamedTuple

import torch
from pydantic import validate_call
from torch import Tensor, nn
from torch.nn import functional

from detectors.networks.attention import ATTENTIONS
from detectors.networks.blocks import C2f, Conv, PoolingPyramid, bottleneck, embc, separable
from detectors.networks.boxes import BoxNetwork, best_of, picked
from detectors.networks.necks import WIDTHS, Levels, PathAggregation, RepGdfpn

STEM = 16
STAGES = ((32, 1, 2), (64, 2, 2), (128, 2, 4), (256, 1, 4))  # channels, blocks, and EMBC's expansion
STRIDES = (8, 16, 32)
BINS = 16  # each side of a box is a distribution over so many strides
HEAD_WIDTH = 64
SHORTLIST = 96  # cells of each look at a picture
PEAK_FAVOUR = 4  # so that a faint pole's best cell comes before a clear one's tenth
PRIOR = 0.002  # every score at the start
PARTS, PARTS_STRIDE = 3, 4
LIGHT_CELL = 16  # pixels
NOISE_FLOOR = 0.03  # keeps a blank patch from being stretched into a textured one


class Outputs(NamedTuple):
    sides: Tensor  # logits: pictures, 4, BINS, anchors
    classes: Tensor  # logits: pictures, anchors, classes
    anchors: Tensor  # x, y and stride, in pixels
    parts: Tensor | None = None  # logits: pictures, PARTS, rows, columns
    backbone: tuple[Tensor, ...] = ()  # its maps at strides 8 and 16


class EmbYolo(BoxNetwork):
    stride = STRIDES[-1]

    @validate_call
    def __init__(
        self,
        classes: int,
        backbone: Literal["embc", "c2f"] = "embc",
        attention: Literal["ela", "ca", "se", "cbam", "ema"] = "ela",
        neck: Literal["repgdfpn", "pan"] = "repgdfpn",
        gsconv: bool = True,
        weighted: bool = True,
        dysample: bool = True,
        fine_only: bool = False,
        grey: bool = False,
        even_light: bool = False,
        parts: bool = False,
    ) -> None:
        super().__init__()
        self.channels, self.even_light = 1 if grey else 3, even_light
        self.stem = Conv(self.channels, STEM, 3, 2)
        self.stages = nn.ModuleList()
        for width, count, expansion in STAGES:
            half, light = width // 2, backbone == "embc"
            down = (separable if light and half > STEM else Conv)(half, width, 3, 2)
            blocks = [
                embc(half, expansion, ATTENTIONS[attention]) if light else bottleneck(half)
                for _ in range(count)
            ]
            self.stages.append(nn.Sequential(down, C2f(width, width, half, blocks)))
        self.pool = PoolingPyramid(WIDTHS[-1])
        self.neck = (
            RepGdfpn(gsconv, weighted, dysample, fine_only)
            if neck == "repgdfpn"
            else PathAggregation(fine_only)
        )
        widths = WIDTHS[:1] if fine_only else WIDTHS
        self.sides = nn.ModuleList(_branch(width, 4 * BINS, 0) for width in widths)
        self.classes = nn.ModuleList(_branch(width, classes, math.log(PRIOR)) for width in widths)
        # Having to find the blades, tips and heads of rendered poles teaches more than their boxes do.
        self.parts = _part_finder() if parts else None

    def _maps(self, pictures: Tensor) -> tuple[Levels, Levels]:
        """The backbone's at strides 8 and 16, and the neck's."""
        maps = [self.stem(evenly_lit(pictures) if self.even_light else pictures)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return (maps[-3], maps[-2]), self.neck(maps[-3], maps[-2], self.pool(maps[-1]))

    def forward(self, pictures: Tensor) -> Outputs:
        backbone, levels = self._maps(pictures)
        sides, classes = (
            torch.cat([branch(level).flatten(2) for branch, level in zip(head, levels, strict=True)], 2)
            for head in (self.sides, self.classes)
        )
        anchors = torch.cat([_anchors(level, stride) for level, stride in zip(levels, STRIDES, strict=False)])
        parts = self.parts(levels[0]) if self.parts and self.training else None
        return Outputs(
            sides.reshape(sides.shape[0], 4, BINS, -1),
            classes.transpose(1, 2),
            anchors,
            parts,
            backbone,
        )

    def decode(self, raw: Outputs) -> tuple[Tensor, Tensor]:
        return boxes_of(raw.sides, raw.anchors), raw.classes.float().sigmoid()

    def shortlist(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """With one level, boxes are worked out only where the scores are best: the same, for far less."""
        if len(self.sides) > 1:
            return super().shortlist(pictures)
        _, [level] = self._maps(pictures)
        scores = self.classes[0](level).float().sigmoid()
        totals = scores.sum(1, keepdim=True)
        peaks = totals >= functional.max_pool2d(totals, 3, 1, 1)
        places, real = best_of((totals * (1 + PEAK_FAVOUR * peaks)).flatten(1), SHORTLIST)
        sides = _branch_at(self.sides[0], level, places).reshape(-1, SHORTLIST, 4, BINS).permute(0, 2, 3, 1)
        boxes = boxes_of(sides, _anchors(level, STRIDES[0])[places])
        return boxes, picked(scores.flatten(2).transpose(1, 2), places) * real


def boxes_of(sides: Tensor, anchors: Tensor) -> Tensor:
    steps = torch.arange(BINS, device=sides.device, dtype=torch.float32)[:, None]
    reach = (sides.float().softmax(2) * steps).sum(2).transpose(1, 2) * anchors[..., 2:]
    return torch.cat((anchors[..., :2] - reach[..., :2], anchors[..., :2] + reach[..., 2:]), 2)


def _branch_at(branch: Any, level: Tensor, places: Tensor) -> Tensor:
    """A folded branch's outputs at some cells, as products of matrices over the 5x5 cells around each."""
    height, width = level.shape[2:]
    rows = functional.pad(level.permute(0, 2, 3, 1), (0, 0, 2, 2, 2, 2)).flatten(1, 2)
    near = torch.arange(9, device=level.device)
    y, x = (places // width)[..., None] + near // 3, (places % width)[..., None] + near % 3
    inside = (y >= 1) & (y <= height) & (x >= 1) & (x <= width)
    around = (y[..., None] + near // 3) * (width + 4) + x[..., None] + near % 3

    def through(conv: nn.Conv2d, cells: Tensor) -> Tensor:
        kernel = conv.weight.permute(0, 2, 3, 1).flatten(1)
        return functional.linear(cells.reshape(-1, kernel.shape[1]), kernel, conv.bias)

    first = functional.silu(through(branch[0][0], picked(rows, around.flatten(1)))) * inside.reshape(-1, 1)
    return through(branch[2], functional.silu(through(branch[1][0], first)))


def _branch(inputs: int, outputs: int, bias: float) -> nn.Module:
    return nn.Sequential(Conv(inputs, HEAD_WIDTH, 3), Conv(HEAD_WIDTH, HEAD_WIDTH, 3), _last(outputs, bias))


def _part_finder() -> nn.Module:
    finer = STRIDES[0] // PARTS_STRIDE
    return nn.Sequential(_last(PARTS * finer**2, -4), nn.PixelShuffle(finer))


def _last(outputs: int, bias: float) -> nn.Module:
    last = nn.Conv2d(HEAD_WIDTH, outputs, 1)
    last.bias = nn.Parameter(torch.full((outputs,), float(bias)))
    return last


def _anchors(level: Tensor, stride: int) -> Tensor:
    ys, xs = ((torch.arange(n, device=level.device) + 0.5) * stride for n in level.shape[2:])
    y, x = torch.meshgrid(ys, xs, indexing="ij")
    return torch.stack((x, y, torch.full_like(x, stride)), 2).reshape(-1, 3)


def evenly_lit(pictures: Tensor) -> Tensor:
    """Takes out the brightness and contrast of each neighbourhood, so that dusk and noon look alike."""

    def around(values: Tensor) -> Tensor:
        count, channels, height, width = values.shape
        # Far quicker in ONNX Runtime than pooling is.
        cells = values.reshape(-1, LIGHT_CELL, width).mean(1).reshape(-1, LIGHT_CELL).mean(1)
        cells = cells.reshape(count, channels, height // LIGHT_CELL, width // LIGHT_CELL)
        cells = functional.avg_pool2d(cells, 3, 1, 1, count_include_pad=False)
        return functional.interpolate(cells, scale_factor=LIGHT_CELL, mode="bilinear")

    detail = pictures - around(pictures)
    return detail / (around(detail.abs()) + NOISE_FLOOR)
