"""The reader's batches and its loss."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from detectors.networks.reader import MAP_STRIDE, Outputs
from detectors.runtime.boxes import Size
from detectors.runtime.reader import CLASSES
from detectors.synthetic.chance import Rng
from detectors.synthetic.compose import Composer
from detectors.synthetic.layer_files import LayerFiles
from detectors.training.batch import part_maps

MAX_SURFACES = 3000
SMOOTHING = 0.02
PARTS_WEIGHT = 6.0
TRAVEL_WEIGHT = 1.0


class Batch(NamedTuple):
    crops: Tensor
    classes: Tensor  # shares, in the order of CLASSES
    travel: Tensor
    parts: Tensor


def batches(rng: Rng, layers: LayerFiles, size: Size, count: int) -> Iterator[Batch]:
    """Endless; no crop comes twice, since each gets a new background."""
    composer = Composer(rng, size, layers.clutter(), min(MAX_SURFACES, len(layers)))
    while True:
        crops = [composer.any_crop(layers[index]) for index in rng.integers(len(layers), size=count)]
        parts = part_maps(np.stack([crop.roles for crop in crops]), MAP_STRIDE)
        yield Batch(
            torch.from_numpy(np.stack([crop.pixels for crop in crops])),
            torch.tensor(
                [[getattr(crop.label, name) for name in CLASSES] for crop in crops], dtype=torch.float32
            ),
            torch.tensor([crop.label.travel for crop in crops], dtype=torch.float32),
            parts,
        )


def reader_loss(outputs: Outputs, batch: Batch) -> Tensor:
    """Having to find the blade and heads teaches far more from each crop than its class does."""
    has_pole = 1 - batch.classes[:, CLASSES.index("no_switch")]
    travel_error = functional.smooth_l1_loss(outputs.travel, batch.travel, reduction="none", beta=0.1)
    return (
        functional.cross_entropy(outputs.classes, batch.classes, label_smoothing=SMOOTHING)
        + PARTS_WEIGHT * functional.binary_cross_entropy_with_logits(outputs.parts, batch.parts)
        + TRAVEL_WEIGHT * (travel_error * has_pole).mean()
    )
