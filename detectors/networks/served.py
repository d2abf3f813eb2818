"""Each network as a model file holds it: bytes in, answers out."""

from torch import Tensor, nn

from detectors.networks.boxes import BoxNetwork, build
from detectors.networks.reader import PARTS, ReaderNetwork
from detectors.networks.stored import Stored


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

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        return self.network.shortlist(as_planes(pictures))


def as_planes(pictures: Tensor) -> Tensor:
    return pictures.permute(0, 3, 1, 2).float() / 255


def served(stored: Stored) -> nn.Module:
    """In torch, what the file's graph does."""
    facts = stored.facts
    if "network" not in facts:
        return ServedReader(stored.folded(ReaderNetwork(facts["size"], pretrained=False)))
    return ServedBoxes(stored.folded(build(facts["network"], len(facts["classes"]), facts["settings"])))
