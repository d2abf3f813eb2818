"""What a site takes from its broker."""

import logging
import time
from collections.abc import Callable, Mapping
from math import inf
from typing import TypeVar

from paho.mqtt.client import MQTTMessage, topic_matches_sub
from pydantic import BaseModel, ValidationError

from daemon.errors import InputError

log = logging.getLogger(__name__)

MAX_MESSAGE_BYTES = 4000
COMPLAIN_S = 10.0

Handler = Callable[[str, bytes], None]  # topic, payload; it raises InputError for a bad one
Model = TypeVar("Model", bound=BaseModel)


def parse(model: type[Model], payload: bytes) -> Model:
    try:
        return model.model_validate_json(payload)
    except ValidationError as error:
        raise InputError(first_problem(error)) from None


def first_problem(error: ValidationError) -> str:
    problem = error.errors(include_input=False)[0]
    return ": ".join([*(f"{key!s:.50}" for key in problem["loc"][-1:]), problem["msg"]])


class Complaints:
    """Logs what is refused, but a flood of them only now and then."""

    def __init__(self) -> None:
        self.count = 0
        self._logged_at = -inf

    def add(self, what: str, why: object) -> None:
        self.count += 1
        if time.monotonic() - self._logged_at >= COMPLAIN_S:
            self._logged_at = time.monotonic()
            log.warning("refused %.300s (%d so far): %.300r", what, self.count, str(why))


class Inbox:
    """Handlers run on the connection's thread. A retained message has no age, so none of them gets one."""

    def __init__(self) -> None:
        self._owners: dict[str, Mapping[str, Handler]] = {}
        self._complaints = Complaints()

    def listen(self, owner: str, handlers: Mapping[str, Handler]) -> None:
        """Replaces that owner's topics."""
        self._owners = self._owners | {owner: handlers}

    def topics(self) -> set[str]:
        return {topic for handlers in self._owners.values() for topic in handlers}

    def take(self, message: MQTTMessage) -> None:
        try:
            if message.retain:
                raise InputError("it lay retained on the broker, so its age is not known")
            if len(message.payload) > MAX_MESSAGE_BYTES:
                raise InputError(f"it is over the limit of {MAX_MESSAGE_BYTES:,} bytes")
            for handlers in self._owners.values():
                for topic, handler in handlers.items():
                    if topic_matches_sub(topic, message.topic):
                        handler(message.topic, bytes(message.payload))
        except InputError as error:
            self._complaints.add(f"a message on {message.topic!r}", error)
