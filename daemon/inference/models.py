"""The models that the settings call for."""

from functools import cache, partial

from daemon.config.settings import Detector
from daemon.inference.messages import READER
from detectors.runtime.finder import Finder
from detectors.runtime.reader import Reader


class Models:
    """Each is loaded when it is first needed, as most sites need only the reader."""

    def __init__(self, settings: Detector) -> None:
        self.reader = cache(partial(Reader, settings.reader, settings.threads, settings.device))
        self.finder = cache(partial(Finder, threads=settings.threads, device=settings.device))

    def __getitem__(self, name: str) -> Reader | Finder:
        return self.reader() if name == READER else self.finder(name)
