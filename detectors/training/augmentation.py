"""Mosaic, scale, flip, colour and blur, for a whole batch at once on the training device."""

import math
from typing import Annotated, NamedTuple

import torch
from pydantic import Field, PositiveFloat
from pydantic.dataclasses import dataclass
from torch import Tensor
from torch.nn import functional

from detectors.runtime.boxes import Size
from detectors.runtime.fitting import PADDING_LEVEL
from detectors.training.batch import IGNORED, PADDING, Batch

Share = Annotated[float, Field(ge=0, le=1)]

WHOLE, GONE = 0.8, 0.35  # of a box that still shows; between the two it is ignored
MIN_SIDE_PX = 2
AIMED = 0.7  # the share of views that are put around a box
HUE_RADIANS = 0.15
TO_YIQ = torch.tensor([[0.299, 0.587, 0.114], [0.596, -0.274, -0.322], [0.211, -0.523, 0.312]])
TO_RGB = TO_YIQ.inverse()


@dataclass(frozen=True, config={"extra": "forbid"})
class Augmentation:
    mosaic: Share = 1.0  # the chance of four pictures in one
    scale: tuple[PositiveFloat, PositiveFloat] = (0.5, 1.5)
    flip: Share = 0.5
    colour: Share = 0.7  # the most that saturation changes; the hue changes in step
    light: Share = 0.4  # likewise for brightness
    blur: Share = 0.1  # a chance


class Loaded(NamedTuple):
    """Pictures as the model would see them, padded to one size."""

    pictures: Tensor  # bytes: pictures, rows, columns, channels
    sizes: Tensor  # before padding
    boxes: Tensor
    labels: Tensor


def augmented(loaded: Loaded, size: Size, how: Augmentation, generator: torch.Generator) -> Batch:
    count, device = len(loaded.pictures), loaded.pictures.device

    def chance(*shape: int) -> Tensor:
        return torch.rand((count, *shape), generator=generator, device=device)

    whole = torch.tensor(size, device=device)
    middle = torch.where(chance(1) < how.mosaic, (0.25 + chance(2) / 2) * whole, whole).round()
    source = loaded.pictures.permute(0, 3, 1, 2).float() - PADDING_LEVEL
    xs, ys = (torch.arange(n, device=device) + 0.5 for n in size)
    pixels = torch.stack(torch.meshgrid(xs, ys, indexing="xy"), 2)
    pictures, boxes, labels = torch.zeros((), device=device), [], []
    for turn, far in enumerate(
        ((False, False), (True, False), (False, True), (True, True))[: 4 if how.mosaic else 1]
    ):
        beyond = torch.tensor(far, device=device)
        low, high = torch.where(beyond, middle, 0), torch.where(beyond, whole, middle)
        ones, sizes, marks, names = (part.roll(turn, 0) for part in (source, *loaded[1:]))
        zoom = how.scale[0] * (how.scale[1] / how.scale[0]) ** chance(1)
        chosen = (chance(names.shape[1]) + (names >= 0)).argmax(1)
        target = marks[torch.arange(count, device=device), chosen].view(-1, 2, 2).mean(1)
        aimed = (chance(1) < AIMED) & (names >= 0).any(1, keepdim=True)
        target = torch.where(aimed, target, chance(2) * sizes)
        # The picture fills its part of the mosaic, or lies wholly inside it.
        limits = low, high - sizes * zoom
        shift = low + (high - low) * (0.3 + 0.4 * chance(2)) - target * zoom
        shift = shift.clamp(torch.minimum(*limits), torch.maximum(*limits))
        extent = torch.tensor((ones.shape[3], ones.shape[2]), device=device)
        grid = (pixels - shift[:, None, None]) * (2 / zoom / extent)[:, None, None] - 1
        inside = ((pixels > low[:, None, None]) & (pixels < high[:, None, None])).all(3)
        pictures = pictures + functional.grid_sample(ones, grid, align_corners=False) * inside[:, None]
        moved = marks * zoom[:, None] + shift.repeat(1, 2)[:, None]
        boxes.append(moved.clamp(low.repeat(1, 2)[:, None], high.repeat(1, 2)[:, None]))
        labels.append(_still_shown(names, moved, boxes[-1]))
    pictures, placed = (pictures + PADDING_LEVEL) / 255, torch.cat(boxes, 1)
    flips = chance(1, 1) < how.flip
    pictures = torch.where(flips[..., None], pictures.flip(3), pictures)
    x0, y0, x1, y1 = placed.unbind(2)
    placed = torch.where(flips, torch.stack((size[0] - x1, y0, size[0] - x0, y1), 2), placed)
    pictures = _relit(pictures, how, chance(3) * 2 - 1)
    if how.blur:
        pictures = _blurred(pictures, torch.where(chance() < how.blur, 0.5 + chance(), 0.01))
    return Batch(pictures.float(), placed, torch.cat(labels, 1))


def _still_shown(labels: Tensor, whole: Tensor, cut: Tensor) -> Tensor:
    sides = cut[..., 2:] - cut[..., :2]
    shown = sides.prod(2) / (whole[..., 2:] - whole[..., :2]).prod(2).clamp(min=1e-6)
    gone = (labels == PADDING) | (shown < GONE) | (sides.amin(2) < MIN_SIDE_PX)
    return torch.where(gone, PADDING, torch.where(shown < WHOLE, IGNORED, labels))


def _relit(pictures: Tensor, how: Augmentation, draws: Tensor) -> Tensor:
    if pictures.shape[1] == 3 and how.colour:
        saturation, hue = 1 + draws[:, 0] * how.colour, draws[:, 1] * how.colour * HUE_RADIANS
        cos, sin, zero = saturation * hue.cos(), saturation * hue.sin(), torch.zeros_like(hue)
        turn = torch.stack((zero + 1, zero, zero, zero, cos, -sin, zero, sin, cos), 1).view(-1, 3, 3)
        mix = TO_RGB.to(hue.device) @ turn @ TO_YIQ.to(hue.device)
        pictures = torch.einsum("nij,njyx->niyx", mix, pictures)
    return (pictures * (1 + draws[:, 2, None, None, None] * how.light)).clamp(0, 1)


def _blurred(pictures: Tensor, sigmas: Tensor, reach: int = 3) -> Tensor:
    taps = torch.arange(-reach, reach + 1, device=sigmas.device)
    kernels = (-(taps / sigmas[:, None] / math.sqrt(2)).square()).softmax(1)
    kernels = kernels.repeat_interleave(pictures.shape[1], 0)[:, None, None]
    planes = functional.pad(pictures, (reach,) * 4, "replicate").flatten(0, 1)[None]
    for kernel in (kernels, kernels.transpose(2, 3)):
        planes = functional.conv2d(planes, kernel, groups=len(kernel))
    return planes.reshape(pictures.shape)
