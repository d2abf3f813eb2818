import multiprocessing

import numpy as np
import pytest

from daemon.channels import Channels
from daemon.config.settings import Detector
from daemon.inference.client import RemoteFinder, RemoteReader
from daemon.inference.server import serve
from detectors.errors import DetectorError


def test_a_model_that_cannot_be_loaded_is_refused_and_the_reader_goes_on(tmp_path):
    channels = Channels(tmp_path)
    server = multiprocessing.get_context("spawn").Process(target=serve, args=(b"d", channels, Detector()))
    server.start()

    def still_alive():
        assert server.is_alive()

    try:
        with pytest.raises(DetectorError, match="No such file"):
            RemoteFinder(channels.detector, still_alive, tmp_path / "gone.onnx").find(
                [np.zeros((9, 9), "u1")]
            )
        [reading] = RemoteReader(channels.detector, still_alive).read(np.zeros((1, 64, 160), "u1"), [False])
        assert reading.position == "unknown"
    finally:
        server.kill()
