"""Starts a network from a trained model, whose settings and classes may differ."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from detectors.errors import DetectorError
from detectors.networks.boxes import BoxNetwork, build
from detectors.networks.stored import Stored
from detectors.runtime.card import Card
from detectors.runtime.detection import position_of

TYPICAL_PICTURES = 32
FITTING_STEPS = 60


@torch.no_grad()
def inherit(network: BoxNetwork, stored: Stored, card: Card, batches: Sequence[Tensor]) -> None:
    """`card` is the network's, and `batches` hold pictures that are typical of its training."""
    old = Card(**stored.facts)
    if old.channels != card.channels:
        raise DetectorError(f"--from: that model sees {old.channels} channels; keep its settings")
    source, heir, wider = (
        build(old.network, count, old.settings).to(batches[0].device)
        for count in (len(old.classes), len(card.classes), len(card.classes) + 1)
    )
    stored.unfold(source, lambda: source(batches[0]))
    state = source.eval().state_dict()
    for name, layer in heir.named_modules():
        if isinstance(layer, nn.Conv2d) and (
            boxes := len(wider.get_parameter(f"{name}.weight")) - layer.out_channels
        ):
            theirs = _Scorer(source.get_submodule(name), boxes, old.classes)
            _Scorer(layer, boxes, card.classes).take_over(theirs, source, batches)
            state |= layer.state_dict(prefix=f"{name}.")
    heir.load_state_dict(state)
    network.start_from(heir)


class _Scorer:
    """A layer that scores classes. It has a group of rows for each box in a cell, and theirs come last."""

    def __init__(self, layer: Any, boxes: int, classes: Sequence[str]) -> None:
        self.layer = layer
        rows = torch.arange(layer.out_channels).view(boxes, -1).T
        self.other_rows = rows[: -len(classes)]
        self.rows = dict(zip(classes, rows[-len(classes) :], strict=True))

    def take_over(self, old: "_Scorer", source: BoxNetwork, batches: Sequence[Tensor]) -> None:
        """A class is scored as its namesake was, or else as all of its position were, or else afresh."""
        self._set(self.other_rows, *old._weights(old.other_rows))
        pooled: dict[str, tuple[Tensor, Tensor]] = {}
        for label, rows in self.rows.items():
            position = position_of(label)
            if label in old.rows:
                self._set(rows, *old._weights(old.rows[label]))
            elif position and position in map(position_of, old.rows):
                if position not in pooled:
                    pooled[position] = old._pooled(position, source, batches)
                self._set(rows, *pooled[position])

    def _weights(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        return self.layer.weight[rows], self.layer.bias[rows]

    def _set(self, rows: Tensor, weight: Tensor, bias: Tensor) -> None:
        self.layer.weight[rows], self.layer.bias[rows] = weight, bias

    def _pooled(self, position: str, source: BoxNetwork, batches: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Fitted to the sum of the classes' scores. Their weights' mean alone finds next to nothing."""
        kin = torch.stack([rows for label, rows in self.rows.items() if position_of(label) == position])
        seen = []
        with self.layer.register_forward_hook(
            lambda _, given, logits: seen.append((given[0], logits[:, kin].sigmoid().sum(1).clamp(max=1)))
        ):
            for pictures in batches:
                source(pictures)
        weight, bias = (one.mean(0).requires_grad_() for one in self._weights(kin))
        fitter = torch.optim.LBFGS((weight, bias), max_iter=FITTING_STEPS, line_search_fn="strong_wolfe")

        def misfit() -> Tensor:
            fitter.zero_grad()
            loss = weight.square().sum()
            for features, scores in seen:
                logits = functional.conv2d(features, weight, bias, padding=self.layer.padding)
                loss = loss + functional.binary_cross_entropy_with_logits(logits, scores, reduction="sum")
            torch.autograd.backward(loss)
            return loss

        fitter.step(misfit)  # type: ignore[no-untyped-call]
        return weight, bias
