"""Has EMB-YOLO's backbone learn the reader's features as well as its own task.

No pretrained weights fit that backbone. The reader's began on photographs, and its features are a target
for every cell of every picture, where boxes are a target for only a few.
"""

from functools import cache

import torch
from torch import Tensor, nn

from detectors.networks.emb_yolo import Outputs, evenly_lit
from detectors.networks.reader import ReaderNetwork
from detectors.networks.stored import Stored
from detectors.runtime.reader import SHIPPED
from detectors.training.batch import Batch
from detectors.training.yolo_loss import CRISP, yolo_loss

GAIN = 15.0
RIDGE = 1e-3


def guided_loss(raw: Outputs, batch: Batch) -> Tensor:
    with torch.no_grad():
        fine, middle = _teacher(batch.pictures.device)
        taught = [fine(evenly_lit(batch.pictures.mean(1, keepdim=True)))]
        taught.append(middle(taught[0]))
    with torch.autocast(batch.pictures.device.type, enabled=False):
        missed = sum(map(_unexplained, raw.backbone, taught))
    return yolo_loss(raw, batch, CRISP) + GAIN * len(batch.pictures) * missed


@cache
def _teacher(device: torch.device) -> tuple[nn.Module, nn.Module]:
    """The reader's layers up to stride 8, and from there to stride 16."""
    stored = Stored(SHIPPED)
    reader = stored.folded(ReaderNetwork(stored.facts["size"], pretrained=False))
    reader.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    return nn.Sequential(reader.early, reader.late[0]), reader.late[1]


def _unexplained(own: Tensor, taught: Tensor) -> Tensor:
    """The share of the teacher's variance that no linear map of the pupil's features accounts for."""
    cells, wanted = (maps.permute(0, 2, 3, 1).flatten(0, 2).float() for maps in (own, taught))
    cells, wanted = cells - cells.mean(0), (wanted - wanted.mean(0)) / (wanted.std(0) + 1e-3)
    with torch.no_grad():
        gram = cells.T @ cells
        gram.diagonal().add_(RIDGE * len(cells))
        best = torch.linalg.solve(gram, cells.T @ wanted)
    return torch.mean((cells @ best - wanted) ** 2)
