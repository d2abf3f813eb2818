"""What a network costs to run, counted as the paper counts it."""

import torch
from torch.utils.flop_counter import FlopCounterMode

from detectors.networks.boxes import BoxNetwork
from detectors.networks.folding import fold
from detectors.runtime.boxes import Size


@torch.no_grad()
def costs(network: BoxNetwork, size: Size) -> tuple[int, float]:
    """Parameters after folding, and GFLOPs for one picture: two for each multiplication in a convolution."""
    folded = fold(network)
    with FlopCounterMode(display=False) as counter:
        folded(torch.zeros((1, network.channels, size[1], size[0])))
    return sum(weight.numel() for weight in folded.parameters()), counter.get_total_flops() / 1e9
