"""Trains a network that finds boxes."""

import logging
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

import torch
from pydantic import ValidationError
from torch import Tensor, nn

from detectors.errors import DetectorError
from detectors.networks.boxes import BoxNetwork, build
from detectors.networks.stored import Stored
from detectors.runtime.card import BoxThresholds, Card
from detectors.runtime.finder import Finder
from detectors.synthetic import scene_files
from detectors.training.box_metrics import measure
from detectors.training.datasets import load_dataset
from detectors.training.export import export_finder
from detectors.training.feeding import Feed
from detectors.training.inheritance import TYPICAL_PICTURES, inherit
from detectors.training.loop import Course, Trainer
from detectors.training.muon import Muon
from detectors.training.presets import Preset, changed
from detectors.training.run import Run
from detectors.training.samples import Sample
from detectors.training.splitting import split

log = logging.getLogger(__name__)

SGD_MOMENTUM = 0.937
MAX_WARM_UP = 0.3  # of the budget
LEAST_MATRIX_SIDE = 16


def train_detector(
    data: Sequence[Path],
    preset: Preset,
    run: Run,
    changes: Sequence[str] = (),
    validation: Sequence[Path] = (),
    workers: int = 0,
    skip_bad: bool = False,
) -> None:
    """`data` holds data sets, folders of rendered scenes, or both."""
    source = Finder(run.start) if run.start else None
    if source:
        if source.card.network != preset.network:
            raise DetectorError(f"--from {run.start}: it is {source.card.network}; give {preset.network}")
        preset = replace(preset, **{key: getattr(source.card, key) for key in ("settings", "scales", "heat")})
    preset = changed(preset, changes)
    scenes = [scene for path in data for scene in scene_files.load_scenes(path)]
    samples, held_out = _samples(
        [p for p in data if not scene_files.scene_files(p)], validation, run, skip_bad
    )
    names = {mark.label for sample in samples for mark in sample.marks if not mark.ignored}
    names |= set(scene_files.CLASSES if scenes else ())
    if not names:
        raise DetectorError(
            f"{data[0]}: no boxes are left to train on; give a set that is not only val or test"
        )
    classes = source.classes if source and names <= set(source.classes) else tuple(sorted(names))
    log.info(
        "%d pictures, %d scenes, %d classes; %d held out", *map(len, (samples, scenes, classes, held_out))
    )

    trainer = Trainer(run)
    network = _built(preset, len(classes)).to(trainer.device)
    provenance = {"pictures": len(samples), "scenes": len(scenes), "seed": run.seed}
    card = _card(preset, network, classes, provenance | {"started_from": source and source.name})
    feed = Feed(samples, scenes, card, preset, trainer, run.seed)
    if run.start and source and not run.resume:
        typical = feed.batches(range(math.ceil(TYPICAL_PICTURES / preset.batch)), 0)
        inherit(network, Stored(run.start), card, [batch.pictures for batch in typical])
    elif preset.prepare and run.pretrained and not run.resume:
        preset.prepare(network)
    network.to(memory_format=torch.channels_last)
    budget = run.budget(math.ceil(preset.epochs * (len(samples) + len(scenes)) / preset.batch))

    def losses(first: int) -> Iterator[Tensor]:
        for batch in feed.batches(range(first, budget.steps), workers):
            yield preset.loss(network(batch.pictures), batch)

    def save(trained: BoxNetwork, steps: int) -> dict[str, float]:
        export_finder(
            trained, card.model_copy(update={"provenance": card.provenance | {"steps": steps}}), run.out
        )
        if not any(mark.label in classes and not mark.ignored for one in held_out for mark in one.marks):
            return {}
        overall = measure(Finder(run.out, run.threads, run.device), held_out).rows()[0]
        return {key: cast(float, overall.get(key, 0)) for key in ("map50", "map50_95", "precision", "recall")}

    warm_up = min(preset.warm_up_epochs / preset.epochs, MAX_WARM_UP)
    trainer.fit(
        Course(network, _optimisers(network, preset), losses, save, warm_up, preset.max_gradient), budget
    )


def _samples(
    data: Sequence[Path], validation: Sequence[Path], run: Run, skip_bad: bool
) -> tuple[Sequence[Sample], Sequence[Sample]]:
    samples = load_dataset(*data, skip_bad=skip_bad).samples if data else ()
    if validation:
        held_out = load_dataset(*validation, skip_bad=skip_bad).samples
        kept_out = {sample.path.resolve() for sample in held_out}
        return [
            one for one in samples if one.split != "test" and one.path.resolve() not in kept_out
        ], held_out
    return split(samples, run.seed)


def _built(preset: Preset, classes: int) -> BoxNetwork:
    try:
        network = build(preset.network, classes, preset.settings)
    except ValidationError as error:
        first = error.errors()[0]
        raise DetectorError(f"--set {first['loc'][0]}: {first['msg']}; see docs/training.md") from error
    except TypeError as error:
        raise DetectorError(f"--set: {error}; see docs/training.md") from error
    if network.stride and any(
        side % network.stride for size in (preset.size, *preset.tiles) for side in size
    ):
        raise DetectorError(f"--set size, tiles: give sides that are multiples of {network.stride}")
    return network


def _card(preset: Preset, network: BoxNetwork, classes: Sequence[str], provenance: dict[str, Any]) -> Card:
    return Card(
        **{key: getattr(preset, key) for key in ("network", "settings", "size", "scales", "heat")},
        classes=tuple(classes),
        channels=cast(Any, network.channels),
        stride=network.stride,
        thresholds=BoxThresholds(score=preset.min_score, open=preset.min_open, overlap=preset.overlap),
        provenance=provenance | {"optimiser": preset.optimiser, "batch": preset.batch},
    )


def _optimisers(network: nn.Module, preset: Preset) -> list[torch.optim.Optimizer]:
    """Only kernels decay. Muon takes those that are real matrices, and leaves the rest to AdamW."""
    kernels = [weight for weight in network.parameters() if weight.ndim > 1]
    plain: dict[str, Any] = {
        "params": [weight for weight in network.parameters() if weight.ndim <= 1],
        "weight_decay": 0.0,
    }
    rate, decay = preset.rate, preset.weight_decay
    if preset.optimiser == "sgd":
        return [torch.optim.SGD([{"params": kernels}, plain], rate, SGD_MOMENTUM, 0, decay, nesterov=True)]
    least = LEAST_MATRIX_SIDE if preset.optimiser == "muon" else math.inf
    matrices = [weight for weight in kernels if min(weight.shape[:2]) >= least]
    others: dict[str, Any] = {"params": [weight for weight in kernels if min(weight.shape[:2]) < least]}
    adam = torch.optim.AdamW([others, plain], rate, (0.9, 0.98), weight_decay=decay, foreach=True)
    return [adam, Muon([{"params": matrices, "lr": rate}], decay)] if matrices else [adam]
