"""Runs a model file's network in torch: on a card in half precision, with each shape as a CUDA graph.

Pictures go to the card as they came. It converts, shrinks and pads them, and sends back only the best boxes.
"""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from detectors.networks.served import served
from detectors.networks.stored import Stored
from detectors.runtime.backends import Outputs
from detectors.runtime.card import OUTPUTS
from detectors.runtime.fitting import PADDING_LEVEL, Layout, Pixels

MAX_GRAPHS = 32
WARM_UPS = 3
LUMA = (0.299, 0.587, 0.114)

Work = Callable[[Tensor], Sequence[Tensor]]


class Job:
    """Work on a batch of one shape, from fixed buffers, so that a card can record it once and replay it."""

    def __init__(self, work: Work, shape: tuple[int, ...], device: torch.device, pool: Any) -> None:
        self._work, on_card = work, device.type == "cuda"
        self._staging = torch.zeros(shape, dtype=torch.uint8, pin_memory=on_card)
        self._input = torch.zeros_like(self._staging, device=device)
        self._graph = torch.cuda.CUDAGraph() if on_card else None
        if self._graph is not None:
            side = torch.cuda.Stream()  # type: ignore[no-untyped-call]
            side.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(side):  # cuDNN picks its kernels now, which it cannot while recording
                for _ in range(WARM_UPS):
                    work(self._input)
            torch.cuda.current_stream().wait_stream(side)
            with torch.cuda.graph(self._graph, pool):
                self._outputs = work(self._input)

    def __call__(self, pictures: Sequence[Pixels] | Pixels) -> Outputs:
        for index, picture in enumerate(pictures):
            self._staging[index].numpy()[...] = picture
            self._input[index].copy_(self._staging[index], non_blocking=True)  # while the next is staged
        if self._graph is None:
            self._outputs = self._work(self._input)
        else:
            self._graph.replay()
        return [output[: len(pictures)].cpu().numpy() for output in self._outputs]


class TorchBackend:
    def __init__(self, path: Path, device: str) -> None:
        self._device, self.name = torch.device(device), f"{device} (torch)"
        self._half = self._device.type == "cuda"
        if self._half:
            torch.cuda.init()  # type: ignore[no-untyped-call]  # raises if there is no card
        self._network = served(Stored(path)).requires_grad_(False).eval()
        self._network.to(self._device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        for layer in self._network.modules():
            if self._half and isinstance(layer, nn.Conv2d | nn.Linear):
                layer.half()  # the rest stays whole: a box's place needs more than eleven bits
        # The graphs can share their memory, since each one's outputs are fetched before another runs.
        self._pool = torch.cuda.graph_pool_handle() if self._half else None
        self._job = lru_cache(MAX_GRAPHS)(self._new_job)

    def run(self, batch: Pixels) -> Outputs:
        return self._job((_rounded_up(len(batch)), *batch.shape[1:]))(batch)

    def look(self, pictures: Sequence[Pixels], channels: int, layouts: Sequence[Layout]) -> list[Outputs]:
        job = self._job((_rounded_up(len(pictures)), *pictures[0].shape), channels, tuple(layouts))
        outputs = iter(job(pictures))
        return [list(islice(outputs, len(OUTPUTS))) for _ in layouts]

    def _new_job(self, shape: tuple[int, ...], channels: int = 0, layouts: tuple[Layout, ...] = ()) -> Job:
        return Job(
            partial(self._look, channels, layouts) if layouts else self._infer,
            shape,
            self._device,
            self._pool,
        )

    def _infer(self, batch: Tensor) -> list[Tensor]:
        with torch.autocast("cuda", enabled=self._half, cache_enabled=False):
            return [output.float() for output in self._network(batch)]

    def _look(self, channels: int, layouts: Sequence[Layout], batch: Tensor) -> list[Tensor]:
        if batch.ndim == 4 and channels == 1:
            batch = torch.stack([batch[..., index] * share for index, share in enumerate(LUMA)]).sum(0)
        planes = (batch[:, None] if batch.ndim == 3 else batch.permute(0, 3, 1, 2)).float()
        outputs = []
        for (width, height), padded in layouts:
            planes = _resized(planes.round(), width, height).round()
            full = functional.pad(planes, (0, padded[0] - width, 0, padded[1] - height), value=PADDING_LEVEL)
            outputs += self._infer(full.expand(-1, channels, -1, -1).permute(0, 2, 3, 1))
        return outputs


def _resized(planes: Tensor, width: int, height: int) -> Tensor:
    """As OpenCV does it on the CPU. torch's own "area" counts a part of a pixel as a whole one."""
    if width >= planes.shape[3]:
        return functional.interpolate(planes, (height, width), mode="bilinear")
    for axis, length in ((2, height), (3, width)):
        step = planes.shape[axis] / length
        starts = torch.arange(length, device=planes.device) * step
        olds = starts.floor() + torch.arange(math.ceil(step) + 1, device=planes.device)[:, None]
        shares = (torch.minimum(starts + step, olds + 1) - torch.maximum(starts, olds)).relu() / step
        places = olds.long().clamp(max=planes.shape[axis] - 1)
        taps = torch.unflatten(planes.index_select(axis, places.flatten()), axis, places.shape)
        planes = (taps * (shares[..., None] if axis == 2 else shares)).sum(axis)
    return planes


def _rounded_up(count: int) -> int:
    """To a power of two, so that few graphs serve all batches."""
    return 1 << (count - 1).bit_length()
