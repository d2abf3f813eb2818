"""Rewrites a box-finding model at another size, threshold or precision."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx
from onnxruntime import quantization

from detectors.errors import DetectorError
from detectors.networks.boxes import build
from detectors.networks.stored import Stored
from detectors.runtime.card import INPUT, BoxThresholds, Card
from detectors.runtime.finder import Finder
from detectors.runtime.fitting import Pixels, resized, size_of, stacked
from detectors.training.export import disagreement, export_finder
from detectors.training.folders import pictures_in
from detectors.training.metadata import save_with
from detectors.training.samples import as_seen

CALIBRATION_PICTURES = 48


def convert(
    path: Path, out: Path, typical: Path | None, size: int | None, min_score: float | None
) -> dict[str, object]:
    """With a folder of `typical` pictures, to INT8."""
    source = Finder(path)
    card = source.card
    if size:
        if not card.stride or size % card.stride:
            mend = f"give a multiple of {card.stride}" if card.stride else "this network has one size"
            raise DetectorError(f"--size {size}: {mend}")
        card = card.model_copy(update={"size": (size, size)})
    if min_score:
        card = card.model_copy(
            update={"thresholds": BoxThresholds(score=min_score, overlap=card.thresholds.overlap)}
        )
    batches = list(_batches(typical, card)) if typical else []
    network = Stored(path).folded(build(card.network, len(card.classes), card.settings))
    if batches:
        with TemporaryDirectory() as folder:
            export_finder(network, card, whole := Path(folder, "whole.onnx"))
            _quantise(whole, batches)
            facts = card.model_dump() | {"provenance": card.provenance | {"int8_of": source.name}}
            model = onnx.load(whole)
            model.ClearField("metadata_props")  # the quantiser's notes are not JSON
            save_with(model, out, **facts)
        errors = disagreement(network, out.read_bytes(), batches[0])
    else:
        errors = export_finder(network, card, out)
    return {"file": str(out), "model": Finder(out).name, "bytes": out.stat().st_size, **errors._asdict()}


def _batches(folder: Path, card: Card) -> Iterator[Pixels]:
    paths = pictures_in(folder)
    if not paths:
        raise DetectorError(f"--int8 {folder}: no pictures; give a folder of the site's own")
    for path in paths[:: -(-len(paths) // CALIBRATION_PICTURES)]:
        picture = as_seen(path, card.channels, card.heat)
        for size, padded in card.layouts(size_of(picture), card.scales):
            yield stacked([resized(picture, size)], padded)


class _Calibration:
    def __init__(self, batches: list[Pixels]) -> None:
        self._inputs = ({INPUT: batch} for batch in batches)

    def get_next(self) -> dict[str, Pixels] | None:
        return next(self._inputs, None)


def _quantise(path: Path, batches: list[Pixels]) -> None:
    """Only the convolutions that feed an activation, so that gates, offsets and outputs stay exact."""
    quantization.quant_pre_process(path, path, skip_symbolic_shape=True)
    nodes = onnx.load(path).graph.node
    activated = {name for node in nodes if node.op_type in ("Sigmoid", "Relu") for name in node.input}
    quantization.quantize_static(
        path,
        path,
        _Calibration(batches),
        per_channel=True,
        reduce_range=True,  # without VNNI, sums of full-range products overflow
        activation_type=quantization.QuantType.QUInt8,
        nodes_to_quantize=[
            node.name for node in nodes if node.op_type == "Conv" and node.output[0] in activated
        ],
    )
