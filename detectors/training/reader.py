"""Trains the reader on rendered layers."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from detectors.networks.reader import BACKBONE, ReaderNetwork
from detectors.networks.stored import Stored
from detectors.runtime.reader import Reader
from detectors.synthetic.compose import CROP_SIZE
from detectors.synthetic.layer_files import LayerFiles
from detectors.training.export import export_reader
from detectors.training.loop import Course, Trainer
from detectors.training.muon import Muon
from detectors.training.reader_data import Batch, batches, reader_loss
from detectors.training.run import Run

STEPS, BATCH = 10_000, 64
TYPICAL_CROPS = 512  # for the statistics of a model that is trained further
RATE = 2.5e-3
BACKBONE_RATE = 1e-3  # lower, to keep what it learnt from photographs


def train_reader(folder: Path, run: Run) -> None:
    layers = LayerFiles(folder)
    source = Reader(run.start) if run.start else None
    trainer = Trainer(run)
    network = ReaderNetwork(CROP_SIZE, pretrained=run.pretrained and not source and not run.resume)
    network.to(trainer.device, memory_format=torch.channels_last)  # type: ignore[call-overload]  # a third faster
    network.early.requires_grad_(False)  # edge filters need no teaching, and cost a fifth of a step

    def data(first: int, count: int) -> Iterator[Batch]:
        for batch in batches(
            np.random.default_rng((run.seed, trainer.rank, first)), layers, CROP_SIZE, count
        ):
            yield Batch(*(part.to(trainer.device) for part in batch))

    def losses(first: int) -> Iterator[Tensor]:
        return (
            reader_loss(network(one.crops), one) for one in data(first, max(BATCH // trainer.processes, 2))
        )

    def save(trained: ReaderNetwork, steps: int) -> dict[str, float]:
        export_reader(trained, run.out, provenance | {"steps": steps})
        return {}

    if run.start and not run.resume:
        Stored(run.start).unfold(network, lambda: network(next(data(0, TYPICAL_CROPS)).crops))
    provenance = {
        "backbone": f"timm/{BACKBONE}",
        "pretrained": source.provenance.get("pretrained") if source else run.pretrained,
        "data": "rendered by `bladewatch synth layers`",
        "layers": len(layers),
        "batch": BATCH,
        "seed": run.seed,
    } | ({"started_from": source.name} if source else {})
    trainer.fit(Course(network, _optimisers(network), losses, save), run.budget(STEPS))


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
