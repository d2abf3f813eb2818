"""Pictures with their boxes, as a loss takes them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from detectors.synthetic.solids import Role
from detectors.training.samples import IGNORED

__all__ = ["IGNORED", "PADDING", "Batch", "joined", "padded", "part_maps"]

PADDING = -1


class Batch(NamedTuple):
    pictures: Tensor  # from 0 to 1: pictures, channels, rows, columns
    boxes: Tensor  # in pixels: pictures, boxes, 4
    labels: Tensor  # a class, PADDING or IGNORED
    parts: Tensor | None = None  # maps of the blades, tips and heads, for as many of the first pictures


def padded(
    boxes: Sequence[NDArray[np.floating]], labels: Sequence[NDArray[np.integer]]
) -> tuple[Tensor, Tensor]:
    """Each picture's boxes and labels, made as many as the most. There is always at least one."""
    return (
        functional.pad(
            pad_sequence([torch.tensor(one).float().view(-1, 4) for one in boxes], True), (0, 0, 0, 1)
        ),
        functional.pad(
            pad_sequence([torch.tensor(one).long() for one in labels], True, PADDING), (0, 1), value=PADDING
        ),
    )


def joined(batches: Sequence[Batch]) -> Batch:
    """Of pictures of one size. Only the first may have parts."""
    most = max(batch.labels.shape[1] for batch in batches)
    return Batch(
        torch.cat([batch.pictures for batch in batches]).contiguous(memory_format=torch.channels_last),
        torch.cat([functional.pad(boxes, (0, 0, 0, most - boxes.shape[1])) for _, boxes, *_ in batches]),
        torch.cat(
            [functional.pad(one.labels, (0, most - one.labels.shape[1]), value=PADDING) for one in batches]
        ),
        batches[0].parts,
    )


def part_maps(roles: NDArray[np.uint8], stride: int) -> Tensor:
    """Where rendered pictures show a blade, its tip and a head."""
    masks = np.stack((roles >= Role.BLADE, roles == Role.TIP, roles == Role.HEAD), axis=1)
    # A blade is often thinner than a cell, so a cell that is half covered counts in full.
    return (functional.avg_pool2d(torch.from_numpy(masks).float(), stride) * 2).clamp(max=1)
