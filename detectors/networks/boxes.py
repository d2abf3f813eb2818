"""What the trainer, the exporter and the torch back end ask of a network that finds boxes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

NETWORKS = {
    "emb-yolo": "detectors.networks.emb_yolo:EmbYolo",
    "squeeze-ssd": "detectors.networks.squeeze_ssd:SqueezeSsd",
}
CANDIDATES = 300


class BoxNetwork(nn.Module, ABC):
    """Built from a count of classes and keyword settings. Takes pictures from 0 to 1, channels first."""

    channels: int
    stride: int  # a picture's sides are any multiples of this; 0 for a network of one size

    @abstractmethod
    def decode(self, raw: Any) -> tuple[Tensor, Tensor]:
        """From the network's outputs, each anchor's box in pixels and its score for each class."""

    def shortlist(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """The boxes and scores of each picture's best anchors."""
        boxes, scores = self.decode(self(pictures))
        places, real = best_of(scores.sum(2), CANDIDATES)
        return picked(boxes, places), picked(scores, places) * real

    def start_from(self, source: "BoxNetwork") -> None:
        """Takes over what fits of a trained network of this kind, whose settings may differ."""
        own = self.state_dict()
        state = source.state_dict().items()
        fitting = {name: one for name, one in state if name in own and one.shape == own[name].shape}
        self.load_state_dict(fitting, strict=False)


def best_of(merits: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Where each picture's highest merits are. A small picture has too few, so also which are real."""
    merits, places = functional.pad(merits, (0, count), value=-1).topk(count, 1, sorted=False)
    return torch.where(merits < 0, 0, places), (merits >= 0)[..., None]


def picked(rows: Tensor, places: Tensor) -> Tensor:
    """Takes pictures, rows and columns, and each picture's places among its own rows."""
    firsts = torch.arange(rows.shape[0], device=rows.device)[:, None] * rows.shape[1]
    return rows.flatten(0, 1)[firsts + places]


def build(name: str, classes: int, settings: Mapping[str, object]) -> BoxNetwork:
    network: BoxNetwork = resolve_name(NETWORKS[name])(classes, **settings)
    return network
