"""Takes a network's weights back out of its ONNX file, to run it in torch or to train it further."""

import json
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import numpy_helper
from torch import Tensor, nn

from detectors.errors import DetectorError
from detectors.networks.folding import Network, fold, normalised_convolutions

PREFIX = "network."  # of each weight's name in a served network


class Stored:
    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            model = onnx.load_model_from_string(path.read_bytes())
            self.facts: dict[str, Any] = {
                entry.key: json.loads(entry.value) for entry in model.metadata_props
            }
        except OSError as error:
            raise DetectorError(f"{path}: {error.strerror}") from error
        except (DecodeError, ValueError) as error:
            raise DetectorError(f"{path}: not a model file; give one from `bladewatch train`") from error
        self._weights = _by_torch_name(model.graph)

    def folded(self, network: Network) -> Network:
        """A copy of the network for inference, with the file's weights."""
        network = fold(network)
        state = network.state_dict()
        # Only what the outputs need is in the file. Every convolution but one for training alone must be.
        absent = [name for name, _ in network.named_parameters() if name not in self._weights]
        given = {name: weight for name, weight in self._weights.items() if name in state}
        if any(not name.startswith("parts.") for name in absent) or any(
            weight.shape != state[name].shape for name, weight in given.items()
        ):
            raise DetectorError(
                f"{self._path}: not this network's full weights; give a model that is not INT8"
            )
        network.load_state_dict(given, strict=False)
        return network

    @torch.no_grad()
    def unfold(self, network: nn.Module, look: Callable[[], object]) -> None:
        """Gives a network for training the file's function. `look` runs it on typical pictures.

        Each batch normalisation gets the statistics of those pictures, and a scale that just undoes them.
        """
        weights = self.folded(network).state_dict()
        network.load_state_dict(weights, strict=False)
        hooks = []
        for name, conv, _, norm in normalised_convolutions(network):
            if conv.bias is not None:
                conv.bias.zero_()
            hooks.append(norm.register_forward_pre_hook(partial(_undo, bias=weights.get(f"{name}.bias"))))
        network.eval()
        look()
        network.train()
        for hook in hooks:
            hook.remove()


def _undo(norm: Any, inputs: tuple[Tensor], bias: Tensor | None) -> None:
    """With no bias, it is a Rep-Block's side branch, which the other branch now holds."""
    variance, mean = torch.var_mean(inputs[0].float(), (0, 2, 3), correction=0)
    norm.running_mean.copy_(mean)
    norm.running_var.copy_(variance)
    norm.weight.copy_((variance + norm.eps).sqrt() * (bias is not None))
    norm.bias.copy_(0 if bias is None else mean + bias)


def _by_torch_name(graph: onnx.GraphProto) -> dict[str, Tensor]:
    """The exporters share equal weights, rename a folded bias, and transpose a linear layer's matrix."""
    found = {one.name: torch.tensor(numpy_helper.to_array(one)) for one in graph.initializer}
    products = {}
    for node in graph.node:
        constants = [name for name in node.input if name in found]
        if node.op_type == "Identity" and constants:
            found[node.output[0]] = found[constants[0]]
        elif node.op_type == "Conv" and len(constants) == 2:
            found[constants[0].removesuffix("weight") + "bias"] = found[constants[1]]
        elif node.op_type == "MatMul" and constants:
            products[node.output[0]] = found[constants[0]]
        elif node.op_type == "Add" and constants and node.input[0] in products:
            found[constants[0].removesuffix("bias") + "weight"] = products[node.input[0]].T
    return {name.removeprefix(PREFIX): weight for name, weight in found.items()}
