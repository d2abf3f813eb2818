"""SSD's loss: smooth L1 on the matched default boxes, and softmax on those and the hardest of the rest."""

import torch
from torch import Tensor
from torch.nn import functional

from detectors.networks.squeeze_ssd import CENTRE_UNIT, SIZE_UNIT, Outputs
from detectors.training.batch import IGNORED, PADDING, Batch

MATCHING_IOU = 0.5
NEGATIVES_TO_A_POSITIVE = 3
NEARNESS = 0.2  # a small box fits inside many default boxes equally well; the nearest wins
BACKGROUND = PADDING


def ssd_loss(raw: Outputs, batch: Batch, least_matches: int = 1, smooth_below: float = 1) -> Tensor:
    """The defaults are the paper's. More matches teach faster, above all on slim and small equipment."""
    labels, boxes = match(raw.defaults, batch, least_matches)
    positive = labels >= 0
    count = max(int(positive.sum()), 1)
    defaults, boxes = raw.defaults.expand_as(boxes)[positive], boxes[positive]
    centres = ((boxes[:, :2] + boxes[:, 2:]) / 2 - defaults[:, :2]) / defaults[:, 2:] / CENTRE_UNIT
    sizes = ((boxes[:, 2:] - boxes[:, :2]) / defaults[:, 2:]).log() / SIZE_UNIT
    placing = functional.smooth_l1_loss(
        raw.offsets[positive].float(), torch.cat((centres, sizes), 1), reduction="sum", beta=smooth_below
    )
    errors = functional.cross_entropy(
        raw.logits.float().transpose(1, 2), labels.clamp(min=BACKGROUND) + 1, reduction="none"
    )
    # Over the whole batch, so that a picture with no equipment teaches too.
    negatives = errors[labels == BACKGROUND]
    hardest = negatives.topk(min(NEGATIVES_TO_A_POSITIVE * count, len(negatives)), sorted=False).values
    return (placing + errors[positive].sum() + hardest.sum()) / count


@torch.no_grad()
def match(defaults: Tensor, batch: Batch, least_matches: int) -> tuple[Tensor, Tensor]:
    """For each default box of each picture: a class, BACKGROUND or IGNORED, and the box to find."""
    x0, y0, x1, y1 = batch.boxes[..., None].unbind(2)
    x, y, width, height = defaults.T.contiguous()
    across = torch.minimum(x1, x + width / 2) - torch.maximum(x0, x - width / 2)
    down = torch.minimum(y1, y + height / 2) - torch.maximum(y0, y - height / 2)
    shared = across.clamp(min=0) * down.clamp(min=0)
    ious = shared / ((x1 - x0) * (y1 - y0) + width * height - shared)
    distances = ((x0 + x1) / 2 - x).abs() / width + ((y0 + y1) / 2 - y).abs() / height
    fits = ious - NEARNESS * distances
    best = torch.zeros_like(fits).scatter_(2, fits.topk(least_matches, 2).indices, 1)
    claimed = ((best > 0) | (ious > MATCHING_IOU)) & (batch.labels != PADDING)[..., None]
    claims = (1 + fits + best - 0.5 * (batch.labels == IGNORED)[..., None]).clamp(min=1e-3) * claimed
    claim, owner = claims.max(1)
    labels = torch.where(claim > 0, batch.labels.gather(1, owner), BACKGROUND)
    return labels, batch.boxes.gather(1, owner[..., None].expand(-1, -1, 4))
