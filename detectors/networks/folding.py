"""Folds what only training needs into the convolutions."""

import copy
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeVar

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

from detectors.networks.necks import RepBlock

Network = TypeVar("Network", bound=nn.Module)


def normalised_convolutions(network: nn.Module) -> Iterator[tuple[str, nn.Conv2d, str, nn.BatchNorm2d]]:
    """Each convolution that is registered straight before a batch normalisation, and both their names."""
    for (conv_name, conv), (norm_name, norm) in pairwise(list(network.named_modules())):
        if isinstance(conv, nn.Conv2d) and isinstance(norm, nn.BatchNorm2d):
            yield conv_name, conv, norm_name, norm


@torch.no_grad()
def fold(network: Network) -> Network:
    """A copy for inference, with no batch normalisation, and one convolution in each Rep-Block."""
    network = copy.deepcopy(network).eval()
    for conv_name, conv, norm_name, norm in normalised_convolutions(network):
        network.set_submodule(conv_name, fuse_conv_bn_eval(conv, norm))
        # timm keeps the activation inside its normalisation.
        network.set_submodule(norm_name, getattr(norm, "act", nn.Identity()))
    for block in list(network.modules()):
        if isinstance(block, RepBlock) and block.point is not None:
            (kernel, bias), (point, point_bias) = block.wide.parameters(), block.point.parameters()
            kernel.add_(functional.pad(point, (1, 1, 1, 1)))
            bias.add_(point_bias)
            block.point = None
    return network
