"""Writes a trained reader as one ONNX file that describes itself."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from detectors.networks.reader import PARTS, ReaderNetwork
from detectors.runtime.reader import CLASSES, INPUT, OUTPUTS
from detectors.runtime.thresholds import Thresholds
from detectors.training.metadata import save_with


class _Served(nn.Module):
    """The network's outputs as `Reader` takes them."""

    def __init__(self, network: ReaderNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, crops: Tensor) -> tuple[Tensor, ...]:
        classes, travel, parts, features = self.network(crops)
        return classes.softmax(1), travel.clamp(0, 1), parts[:, PARTS.index("blade")].sigmoid(), features


def export_reader(network: ReaderNetwork, path: Path, provenance: Mapping[str, object]) -> None:
    width, height = network.size
    program = torch.onnx.export(
        _Served(network).eval(),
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
