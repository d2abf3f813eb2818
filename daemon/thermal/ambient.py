"""The air's temperature, as a weather station publishes it."""

import time
from math import inf
from typing import Annotated

from pydantic import BaseModel, Field, RootModel

from daemon.outputs.inbox import parse

VALID_S = 1800

Air = Annotated[float, Field(ge=-70, le=70)]  # kelvin and most Fahrenheit readings are refused


class Named(BaseModel, strict=True):
    temperature: Air


class Message(RootModel[Air | Named], strict=True):
    pass


class Weather:
    def __init__(self) -> None:
        self._heard: dict[str | None, tuple[float, float]] = {}

    def hear(self, topic: str, payload: bytes) -> None:
        told = parse(Message, payload).root
        self._heard[topic] = time.monotonic(), told.temperature if isinstance(told, Named) else told

    def air_c(self, topic: str | None, now: float) -> float | None:
        heard_at, air_c = self._heard.get(topic, (-inf, 0))
        return air_c if now - heard_at < VALID_S else None
