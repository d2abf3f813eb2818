"""YOLOv8's loss: task-aligned assignment (TOOD), then cross-entropy, CIoU and distribution focal loss."""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from detectors.networks.emb_yolo import BINS, Outputs, boxes_of
from detectors.training.batch import IGNORED, Batch

CANDIDATES = 10  # anchors for each box
SCORE_POWER, OVERLAP_POWER = 0.5, 6
EXCUSED = 0.6  # a prediction with this share of its area in an ignored box is not held wrong
TINY = 1e-9


class Gains(NamedTuple):
    box: float = 7.5
    sides: float = 1.5
    classes: float = 0.5
    choice: float = 0  # for telling a found pole's classes apart, whatever its score
    parts: float = 25


YOLOV8 = Gains()
CRISP = Gains(box=6, classes=1.5, choice=1.5)  # a pole's position matters more than its box


def yolo_loss(raw: Outputs, batch: Batch, gains: Gains = YOLOV8) -> Tensor:
    """Summed over the pictures, as the paper's learning rate assumes."""
    boxes, logits = boxes_of(raw.sides, raw.anchors), raw.classes.float()
    owners, quality = assign(boxes.detach(), logits.detach().sigmoid(), raw.anchors[:, :2], batch)
    total = quality.sum().clamp(min=1)
    wanted = torch.zeros_like(logits).scatter_(
        2, batch.labels.clamp(min=0).gather(1, owners)[..., None], quality[..., None]
    )
    with torch.no_grad():
        within = _shared(boxes[:, None], batch.boxes[:, :, None]) > EXCUSED * _area(boxes)[:, None]
        counted = ~(within & (batch.labels == IGNORED)[..., None]).any(1) | (quality > 0)
    classes = functional.binary_cross_entropy_with_logits(
        logits, wanted, counted[..., None].float(), reduction="sum"
    )

    picture, anchor = quality.nonzero(as_tuple=True)
    weights, truths = quality[picture, anchor], batch.boxes[picture, owners[picture, anchor]]
    fit = ((1 - complete_iou(boxes[picture, anchor], truths)) * weights).sum()
    centres, strides = raw.anchors[anchor, :2], raw.anchors[anchor, 2:]
    reach = (torch.cat((centres - truths[:, :2], truths[:, 2:] - centres), 1) / strides).clamp(0, BINS - 1)
    # A length between two bins is shared between them.
    shares = (1 - (reach[..., None] - torch.arange(BINS, device=reach.device)).abs()).clamp(min=0)
    sides = -(
        (raw.sides[picture, :, :, anchor].float().log_softmax(2) * shares).sum(2).mean(1) * weights
    ).sum()

    choice = -(logits[picture, anchor].log_softmax(1) * wanted[picture, anchor]).sum()

    loss = (gains.box * fit + gains.sides * sides + gains.classes * classes + gains.choice * choice) / total
    if raw.parts is not None and batch.parts is not None:
        found = raw.parts[: len(batch.parts)].float()
        loss = loss + gains.parts * functional.binary_cross_entropy_with_logits(found, batch.parts)
    return loss * len(boxes)


@torch.no_grad()
def assign(boxes: Tensor, scores: Tensor, centres: Tensor, batch: Batch) -> tuple[Tensor, Tensor]:
    """For each anchor, the true box that it answers for, and the score that it should give: 0 for none."""
    truths = batch.boxes[:, :, None]
    inside = ((centres > truths[..., :2]) & (centres < truths[..., 2:])).all(3) & (batch.labels >= 0)[
        ..., None
    ]
    overlaps = complete_iou(boxes[:, None], truths).clamp(min=0) * inside
    own = scores.transpose(1, 2).take_along_dim(batch.labels.clamp(min=0)[..., None], 1)
    alignment = own**SCORE_POWER * overlaps**OVERLAP_POWER
    best = alignment.topk(min(CANDIDATES, len(centres)), 2).indices
    chosen = torch.zeros_like(inside).scatter_(2, best, True) & inside
    owners = (overlaps * chosen).argmax(1, keepdim=True)
    chosen &= torch.zeros_like(chosen).scatter_(1, owners, True)
    alignment *= chosen
    # A box's best anchor should score as high as its best IoU.
    quality = alignment / (alignment.amax(2, True) + TINY**2) * (overlaps * chosen).amax(2, True)
    return owners[:, 0], quality.amax(1)


def complete_iou(one: Tensor, other: Tensor) -> Tensor:
    """IoU, less penalties for distant centres and unlike shapes."""
    shared = _shared(one, other)
    iou = shared / (_area(one) + _area(other) - shared + TINY)
    hull = torch.maximum(one[..., 2:], other[..., 2:]) - torch.minimum(one[..., :2], other[..., :2])
    apart = (one[..., :2] + one[..., 2:] - other[..., :2] - other[..., 2:]) / 2
    first, second = (
        torch.atan((box[..., 2] - box[..., 0]) / (box[..., 3] - box[..., 1] + 1e-4)) for box in (one, other)
    )
    unlike = (2 / math.pi * (first - second)).square()
    weight = (unlike / (1 - iou + unlike + TINY)).detach()
    return iou - apart.square().sum(-1) / (hull.square().sum(-1) + TINY) - weight * unlike


def _area(boxes: Tensor) -> Tensor:
    return (boxes[..., 2] - boxes[..., 0]) * (boxes[..., 3] - boxes[..., 1])


def _shared(one: Tensor, other: Tensor) -> Tensor:
    sides = (torch.minimum(one[..., 2:], other[..., 2:]) - torch.maximum(one[..., :2], other[..., :2])).relu()
    return sides[..., 0] * sides[..., 1]
