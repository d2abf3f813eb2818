"""Writes the facts that a model file carries about itself."""

import json
from pathlib import Path

import onnx

from detectors.training.guards import replacing


def save_with(model: onnx.ModelProto, path: Path, **facts: object) -> None:
    """Each fact is stored as JSON. Those not given stay as they were."""
    kept = {entry.key: entry.value for entry in model.metadata_props}
    onnx.helper.set_model_props(model, kept | {name: json.dumps(fact) for name, fact in facts.items()})
    with replacing(path) as unfinished:
        unfinished.write_bytes(model.SerializeToString())
