"""Opens a model file on the CPU or on a CUDA card."""

import ctypes
import hashlib
import json
import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import onnxruntime
from numpy.typing import NDArray

from detectors.errors import DetectorError
from detectors.runtime.devices import Device
from detectors.runtime.fitting import Layout, Pixels, resized, stacked, with_channels

log = logging.getLogger(__name__)
CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"

Outputs = Sequence[NDArray[Any]]


class Backend(Protocol):
    name: str

    def run(self, batch: Pixels) -> Outputs:
        """Takes the model's own input."""

    def look(self, pictures: Sequence[Pixels], channels: int, layouts: Sequence[Layout]) -> list[Outputs]:
        """Takes pictures of one shape, and runs them in each layout."""


class OnnxBackend:
    def __init__(self, model: bytes, threads: int, provider: str) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads burn CPU
        self.session = onnxruntime.InferenceSession(model, options, providers=[provider])
        self.name = "cpu" if provider == CPU else "cuda (onnxruntime)"
        self._input = self.session.get_inputs()[0].name

    def run(self, batch: Pixels) -> Outputs:
        outputs: Outputs = self.session.run(None, {self._input: batch})
        return outputs

    def look(self, pictures: Sequence[Pixels], channels: int, layouts: Sequence[Layout]) -> list[Outputs]:
        shrinking = [with_channels(picture, channels) for picture in pictures]
        outputs = []
        for size, padded in layouts:
            shrinking = [resized(picture, size) for picture in shrinking]
            outputs.append(self.run(stacked(shrinking, padded)))
        return outputs


class Model:
    """A model file's facts, and the back end that runs it. `wrong` is the message for any other file."""

    def __init__(self, path: Path, threads: int, device: Device | str, wrong: str) -> None:
        try:
            self._bytes = path.read_bytes()
        except OSError as error:
            raise DetectorError(f"{path}: {error.strerror}") from error
        self.sha256 = hashlib.sha256(self._bytes).hexdigest()
        try:
            on_cpu = OnnxBackend(self._bytes, threads, CPU)
            stored = on_cpu.session.get_modelmeta().custom_metadata_map
            self.facts: dict[str, Any] = {key: json.loads(value) for key, value in stored.items()}
        except Exception as error:  # ONNX Runtime's errors share no base class
            raise DetectorError(f"{path}: {wrong}") from error
        self.backend: Backend = on_cpu
        if Device(device) is not Device.CPU:
            try:
                self.backend = self._on_card(path, threads)
            except DetectorError as error:
                if device == Device.CUDA:
                    raise DetectorError(f'device "cuda": {error}; mend that, or choose "cpu"') from error
                log.info("%s runs on the CPU: %s", path.name, error)
        del self._bytes

    def _on_card(self, path: Path, threads: int) -> Backend:
        if not has_driver():  # asked first, because importing torch takes seconds
            raise DetectorError("no NVIDIA driver is installed")
        try:
            from detectors.runtime.torch_backend import TorchBackend

            return TorchBackend(path, "cuda")
        except (ImportError, OSError, RuntimeError, DetectorError) as error:
            without_torch = f"torch cannot run it ({error})"
        if CUDA not in onnxruntime.get_available_providers():
            raise DetectorError(f"{without_torch}, and onnxruntime-gpu is not installed")
        backend = OnnxBackend(self._bytes, threads, CUDA)
        if CUDA not in backend.session.get_providers():  # it falls back to the CPU in silence
            raise DetectorError(f"{without_torch}, and onnxruntime-gpu finds no card or no CUDA libraries")
        return backend


def has_driver() -> bool:
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True
