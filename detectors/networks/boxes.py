"""What the trainer, the exporter and the torch back end ask of a network that finds boxes."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pkgutil import resolve_name
from typing import Any

from torch import Tensor, nn

NETWORKS = {
    "emb-yolo": "detectors.networks.emb_yolo:EmbYolo",
    "squeeze-ssd": "detectors.networks.squeeze_ssd:SqueezeSsd",
}


class BoxNetwork(nn.Module, ABC):
    """Built from a count of classes and keyword settings. Takes pictures from 0 to 1, channels first."""

    channels: int
    stride: int  # a picture's sides are any multiples of this; 0 for a network of one size

    @abstractmethod
    def decode(self, raw: Any) -> tuple[Tensor, Tensor]:
        """From the network's outputs, each anchor's box in pixels and its score for each class."""

    def start_from(self, source: "BoxNetwork") -> None:
        """Takes over what fits of a trained network of this kind, whose settings may differ."""
        own = self.state_dict()
        state = source.state_dict().items()
        fitting = {name: one for name, one in state if name in own and one.shape == own[name].shape}
        self.load_state_dict(fitting, strict=False)


def build(name: str, classes: int, settings: Mapping[str, object]) -> BoxNetwork:
    network: BoxNetwork = resolve_name(NETWORKS[name])(classes, **settings)
    return network
