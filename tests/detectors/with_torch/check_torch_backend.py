"""On torch's CPU device, which shares all with a card but half precision and CUDA graphs."""

import numpy as np
import pytest
import torch

from detectors.errors import DetectorError
from detectors.networks.reader import ReaderNetwork
from detectors.networks.served import ServedReader
from detectors.networks.stored import Stored
from detectors.runtime import backends
from detectors.runtime.crops import cut
from detectors.runtime.finder import Finder, model_path
from detectors.runtime.fitting import with_channels
from detectors.runtime.reader import SHIPPED, Reader
from detectors.runtime.torch_backend import TorchBackend
from tests.support.yard import yard_frame


@pytest.fixture(scope="module")
def crops():
    picture, poles = yard_frame()
    regions = [box / np.tile(picture.shape[1::-1], 2) for _, box in poles]
    return np.stack([cut(with_channels(picture, 1), region, Reader().size) for region in regions])


def test_torch_finds_what_onnx_runtime_finds():
    picture, _ = yard_frame()
    pictures, finder = [picture, with_channels(picture[:, :480], 1)], Finder()
    expected = finder.find(pictures, 0.55)
    finder.backend = TorchBackend(model_path("emb-yolo"), "cpu")
    for ones, others in zip(expected, finder.find(pictures, 0.4), strict=True):
        assert ones
        for one in ones:
            other = min(others, key=lambda other: np.abs(np.subtract(one.box, other.box)).sum())
            assert (other.label, other.score) == (one.label, pytest.approx(one.score, abs=0.03))
            assert other.box == pytest.approx(one.box, abs=3)


def test_torch_reads_what_onnx_runtime_reads(crops):
    for found, expected in zip(
        TorchBackend(SHIPPED, "cpu").run(crops), Reader().backend.run(crops), strict=True
    ):
        np.testing.assert_allclose(found, expected, atol=1e-3)


def test_a_reader_unfolded_for_training_still_reads_the_same(crops):
    network, batch = ReaderNetwork(Reader().size, pretrained=False), torch.from_numpy(crops)
    Stored(SHIPPED).unfold(network, lambda: network(batch))
    assert network.training
    np.testing.assert_allclose(
        ServedReader(network)(batch)[0].detach(), Reader().backend.run(crops)[0], atol=1e-3
    )


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine with no card")
def test_a_driver_with_no_working_card_is_refused_or_passed_over(monkeypatch):
    monkeypatch.setattr(backends, "has_driver", lambda: True)
    with pytest.raises(DetectorError, match=r"(?s)torch cannot run it.*onnxruntime-gpu"):
        Reader(device="cuda")
    assert Reader(device="auto").backend.name == "cpu"
