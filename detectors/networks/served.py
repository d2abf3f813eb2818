"""Each network as a model file holds it: bytes in, answers out."""

import torch
from torch import Tensor, nn

from detectors.networks.boxes import BoxNetwork, build
from detectors.networks.reader import PARTS, ReaderNetwork
from detectors.networks.stored import Stored

CANDIDATES = 300  # anchors kept from each picture


class ServedReader(nn.Module):
    """The network's outputs as `Reader` takes them."""

    def __init__(self, network: ReaderNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        classes, travel, parts, features = self.network(crops)
        return classes.softmax(1), travel.clamp(0, 1), parts[:, PARTS.index("blade")].sigmoid(), features


class ServedBoxes(nn.Module):
    def __init__(self, network: BoxNetwork) -> None:
        super().__init__()
        self.network = network

    def anchors(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.decode(self.network(pictures.permute(0, 3, 1, 2).float() / 255))

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        boxes, scores = self.anchors(pictures)
        # A small picture has fewer anchors than are kept. The spare places repeat the first, with no score.
        totals = nn.functional.pad(scores.sum(2), (0, CANDIDATES), value=-1)
        totals, best = totals.topk(CANDIDATES, 1, sorted=False)
        best = torch.where(totals < 0, 0, best)[..., None]
        scores = scores.gather(1, best.expand(-1, -1, scores.shape[2])) * (totals >= 0)[..., None]
        return boxes.gather(1, best.expand(-1, -1, 4)), scores


def served(stored: Stored) -> nn.Module:
    """In torch, what the file's graph does."""
    facts = stored.facts
    if "network" not in facts:
        return ServedReader(stored.folded(ReaderNetwork(facts["size"], pretrained=False)))
    return ServedBoxes(stored.folded(build(facts["network"], len(facts["classes"]), facts["settings"])))
