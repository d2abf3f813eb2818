"""Finds out before the start whether the detector could load what the settings name."""

from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from daemon.config.loading import Config
from daemon.config.settings import Detector
from daemon.inference.messages import READER
from detectors.errors import DetectorError


def check_models(config: Config) -> None:
    """In a process of its own, so that the supervisor is not left holding their libraries or a GPU."""
    detector = config.settings.detector
    on_cpu = detector.model_copy(update={"device": "cpu"})
    named = {("detector", "reader"): detector.reader and READER, ("detector", "emb_yolo"): detector.emb_yolo}
    tries: dict[tuple[str, ...], tuple[Detector, str]] = {k: (on_cpu, str(m)) for k, m in named.items() if m}
    tries |= {
        ("thermal", name, "model"): (on_cpu, str(camera.model))
        for name, camera in config.settings.thermal.items()
        if camera.model
    }
    if detector.device == "cuda":
        tries["detector", "device"] = detector, READER
    if not tries:
        return
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        for key, arguments in tries.items():
            try:
                pool.submit(_load, *arguments).result()
            except DetectorError as error:
                raise config.error(key, str(error)) from None


def _load(settings: Detector, name: str) -> str:
    from daemon.inference.models import Models

    return Models(settings)[name].name
