"""Writes a trained network as one ONNX file that describes itself."""

import copy
import io
import warnings
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx
import torch

from detectors.errors import DetectorError
from detectors.networks.boxes import BoxNetwork
from detectors.networks.folding import fold
from detectors.networks.reader import ReaderNetwork
from detectors.networks.served import ServedBoxes, ServedReader, as_planes
from detectors.runtime import card as boxes
from detectors.runtime.backends import CPU, OnnxBackend
from detectors.runtime.card import Card
from detectors.runtime.fitting import Pixels
from detectors.runtime.reader import CLASSES, INPUT, OUTPUTS
from detectors.runtime.thresholds import Thresholds
from detectors.training.metadata import save_with


class Disagreement(NamedTuple):
    box_error_px: float
    score_error: float


ROUNDING = Disagreement(0.5, 0.002)
COMPARED = 20  # candidates of each picture


def export_reader(network: ReaderNetwork, path: Path, provenance: Mapping[str, object]) -> None:
    width, height = network.size
    program = torch.onnx.export(
        ServedReader(copy.deepcopy(network)).cpu().eval(),
        (torch.zeros((2, height, width), dtype=torch.uint8),),
        input_names=[INPUT],
        output_names=OUTPUTS,
        dynamic_shapes=({0: "crops"},),
        verbose=False,
    )
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")  # the exporter's stack traces, with the trainer's own paths
    save_with(
        model,
        path,
        classes=CLASSES,
        size=network.size,
        thresholds=asdict(Thresholds()),
        provenance=provenance,
    )


def export_finder(network: BoxNetwork, card: Card, path: Path) -> Disagreement:
    """Folded, and checked. It takes any count of pictures, of any size that the network does."""
    width, height = (card.stride * 2,) * 2 if card.stride else card.size
    axes = {0: "pictures", 1: "rows", 2: "columns"} if card.stride else {0: "pictures"}
    file = io.BytesIO()
    # By tracing, which takes a second or two, so that a run can export and validate as it goes.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            ServedBoxes(fold(network)).cpu().eval(),
            (torch.zeros((2, height, width, card.channels), dtype=torch.uint8),),
            file,  # type: ignore[arg-type]
            input_names=[boxes.INPUT],
            output_names=list(boxes.OUTPUTS),
            dynamic_axes={boxes.INPUT: axes} | {name: {0: "pictures"} for name in boxes.OUTPUTS},
            opset_version=19,
            do_constant_folding=False,  # so every weight keeps its name; ONNX Runtime folds on loading
            dynamo=False,
        )
    width, height = (card.stride * 5, card.stride * 3) if card.stride else card.size
    noise = np.random.default_rng(0).integers(96, 160, (3, height, width, card.channels), np.uint8)
    errors = disagreement(network, file.getvalue(), noise)
    if not (errors.box_error_px <= ROUNDING.box_error_px and errors.score_error <= ROUNDING.score_error):
        raise DetectorError(f"{path}: not written, since ONNX Runtime and torch disagree: {errors}")
    save_with(onnx.load_model_from_string(file.getvalue()), path, **card.model_dump())
    return errors


@torch.no_grad()
def disagreement(network: BoxNetwork, model: bytes, pictures: Pixels) -> Disagreement:
    """The most that a file's best candidates differ from the nearest anchor of the network in torch."""
    network = copy.deepcopy(network).cpu().eval()
    anchors = torch.cat(network.decode(network(as_planes(torch.from_numpy(pictures)))), 2)
    found = torch.from_numpy(np.concatenate(OnnxBackend(model, 1, CPU).run(pictures), 2))
    found = found.take_along_dim(found[..., 4:].sum(2).topk(COMPARED).indices[..., None], 1)
    errors = (found - anchors.take_along_dim(torch.cdist(found, anchors, p=1).argmin(2, True), 1)).abs()
    return Disagreement(errors[..., :4].max().item(), errors[..., 4:].max().item())
