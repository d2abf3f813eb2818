"""Trains the reader on rendered layers."""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch

from detectors.networks.reader import BACKBONE, ReaderNetwork
from detectors.synthetic.compose import CROP_SIZE
from detectors.synthetic.layer_files import LayerFiles
from detectors.training.export import export_reader
from detectors.training.loop import Budget, fit
from detectors.training.muon import Muon
from detectors.training.reader_data import batches, reader_loss

BATCH = 64
RATE = 2.5e-3
BACKBONE_RATE = 1e-3  # lower, to keep what it learnt from photographs


def train_reader(
    folder: Path, out: Path, budget: Budget, seed: int, threads: int, pretrained: bool = True
) -> None:
    layers = LayerFiles(folder)
    torch.manual_seed(seed)
    torch.set_num_threads(threads)
    cv2.setNumThreads(1)  # crops are too small to share out
    network = ReaderNetwork(CROP_SIZE, pretrained=pretrained)
    network.to(memory_format=torch.channels_last)  # a third faster on a CPU
    network.early.requires_grad_(False)  # edge filters need no teaching, and cost a fifth of a step
    data = batches(np.random.default_rng(seed), layers, CROP_SIZE, BATCH)
    losses = (reader_loss(network(batch.crops), batch) for batch in data)
    provenance = {
        "backbone": f"timm/{BACKBONE}",
        "pretrained": pretrained,
        "data": "rendered by `bladewatch synth layers`",
        "layers": len(layers),
        "batch": BATCH,
        "seed": seed,
    }
    for trained, steps in fit(network, _optimisers(network), losses, budget):
        export_reader(trained, out, provenance | {"steps": steps})


def _optimisers(network: ReaderNetwork) -> list[torch.optim.Optimizer]:
    """Muon for the inner weight matrices, and AdamW for all else."""
    matrices: list[dict[str, Any]] = []
    others: list[dict[str, Any]] = []
    for name, weight in network.named_parameters():
        if weight.requires_grad:
            group = {"params": [weight], "lr": BACKBONE_RATE if name.startswith("late") else RATE}
            inner = name.startswith(("late", "embed", "attend")) and weight.ndim > 1 and weight.shape[1] > 1
            (matrices if inner else others).append(group)
    return [Muon(matrices, weight_decay=0.05), torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True)]
