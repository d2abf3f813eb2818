"""Each step's batch, from pictures on disk and from rendered scenes."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import torch
from torch.utils import data

from detectors.networks.emb_yolo import PARTS_STRIDE
from detectors.runtime.boxes import Size
from detectors.runtime.card import Card
from detectors.runtime.fitting import resized, stacked, with_channels
from detectors.synthetic import scene_files
from detectors.synthetic.chance import Rng
from detectors.synthetic.collage import Collager
from detectors.synthetic.scene_files import Scene
from detectors.training.augmentation import Loaded, augmented
from detectors.training.batch import IGNORED, Batch, joined, padded, part_maps
from detectors.training.loop import Trainer
from detectors.training.presets import Preset
from detectors.training.samples import Sample, as_seen

Supply = tuple[Batch | None, Loaded | None]  # collages, with their pictures as bytes, and pictures from disk


class Feed(data.Dataset[Supply]):
    """What a step gets depends only on the seed, the process and the step, however often a run is resumed."""

    def __init__(
        self,
        samples: Sequence[Sample],
        scenes: Sequence[Scene],
        card: Card,
        preset: Preset,
        trainer: Trainer,
        seed: int,
    ) -> None:
        self._samples, self._scenes, self._card, self._preset = samples, scenes, card, preset
        self._seed, self._rank, self._processes = seed, trainer.rank, trainer.processes
        self._device = trainer.device
        self._tiles = preset.tiles or (preset.size,)

    def batches(self, steps: range, workers: int) -> Iterator[Batch]:
        on_card = self._device.type == "cuda"
        loader = data.DataLoader(self, None, sampler=steps, num_workers=workers, pin_memory=on_card)
        generator = torch.Generator(self._device)
        for step, (collages, loaded) in zip(steps, loader, strict=True):
            batches = []
            if collages is not None:
                pictures, *rest = (part.to(self._device, non_blocking=True) for part in collages)
                batches.append(Batch(pictures.expand(-1, self._card.channels, -1, -1) / 255, *rest))
            if loaded is not None:
                generator.manual_seed(int(self._rng(step).integers(2**62)))
                moved = Loaded(*(part.to(self._device, non_blocking=True) for part in loaded))
                batches.append(augmented(moved, self._tile(step), self._preset.augmentation, generator))
            yield joined(batches)

    def __getitem__(self, step: int) -> Supply:
        rng, tile = self._rng(step), self._tile(step)
        pixels = self._preset.batch * np.prod(self._tiles[0]) / self._processes
        count = max(round(pixels / np.prod(tile)), 1)
        share = 1 if not self._samples else self._preset.collages if self._scenes else 0
        collages = min(int(count * share + rng.random()), count)
        return (
            self._collages(rng, tile, collages) if collages else None,
            self._loaded(rng, count - collages) if count > collages else None,
        )

    def _rng(self, step: int) -> Rng:
        return np.random.default_rng((self._seed, self._rank, step))

    def _tile(self, step: int) -> Size:
        return self._tiles[step % len(self._tiles)]

    @cached_property
    def _collager(self) -> Collager:
        return Collager(np.random.default_rng(self._seed), self._scenes)

    def _collages(self, rng: Rng, tile: Size, count: int) -> Batch:
        made = [self._collager.collage(rng, tile) for _ in range(count)]
        index = [self._card.classes.index(name) for name in scene_files.CLASSES]
        labels = [
            np.array([IGNORED if n == scene_files.DOUBTFUL else index[n] for n in one.labels]) for one in made
        ]
        return Batch(
            torch.from_numpy(np.stack([one.pixels for one in made]))[:, None],
            *padded([np.array(one.boxes) for one in made], labels),
            part_maps(np.stack([one.roles for one in made]), PARTS_STRIDE),
        )

    def _loaded(self, rng: Rng, count: int) -> Loaded:
        card, pictures, boxes, labels = self._card, [], [], []
        samples = [
            self._samples[n] for n in rng.choice(len(self._samples), count, len(self._samples) < count)
        ]
        sizes = np.array([card.fitting(sample.size) for sample in samples])
        for sample, (width, height) in zip(samples, sizes.tolist(), strict=True):
            picture = resized(as_seen(sample.path, card.channels, card.heat), (width, height))
            pictures.append(with_channels(picture, card.channels))
            boxes.append(np.array([mark.box for mark in sample.marks]) * width / sample.size[0])
            labels.append(
                np.array([IGNORED if m.ignored else card.classes.index(m.label) for m in sample.marks])
            )
        return Loaded(
            torch.from_numpy(stacked(pictures, sizes.max(axis=0).tolist())),
            torch.from_numpy(sizes).float(),
            *padded(boxes, labels),
        )
