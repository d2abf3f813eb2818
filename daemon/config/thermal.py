"""The settings of a thermal camera."""

from typing import Annotated

from pydantic import AfterValidator, Field

from daemon.config.table import Table
from daemon.config.values import Box, File, Name, Seconds

MAX_PARTS = 100


def _rising(limits: list[float]) -> list[float]:
    if limits != sorted(set(limits)):
        raise ValueError("each number must be above the one before")
    return limits


def _topic(topic: str) -> str:
    if not topic or not topic.isprintable() or {"+", "#"} & set(topic):
        raise ValueError("name one topic, without + or #")
    return topic


Kelvin = Annotated[float, Field(gt=0, le=1000)]
Bands = Annotated[list[Kelvin], AfterValidator(_rising)]


class Grades(Table):
    """The defaults are NETA's."""

    over_phases_k: Bands = Field(
        [1, 3, 15],
        min_length=3,
        max_length=3,
        description="Rises over the other phases at which `possible`, `probable` and `major` begin.",
    )
    over_ambient_k: Bands = Field(
        [1, 10, 20, 40],
        min_length=4,
        max_length=4,
        description="Rises over ambient at which `possible`, `probable`, `monitor` and `major` begin.",
    )


class Limits(Table):
    over_phases_k: Kelvin = Field(10, description="More than this above the other phases is hot.")
    over_ambient_k: Kelvin = Field(40, description="More than this above ambient is hot.")
    max_c: float | None = Field(
        None, ge=-50, le=2000, description="Above this temperature is hot. Unset has no such limit."
    )
    persist_s: Seconds = Field(
        60, description="How long a part must be hot to raise an alarm, or cool to clear it."
    )
    hysteresis_k: float = Field(
        3, ge=0, le=1000, description="A part is cool once it is this far below every limit."
    )


class Part(Table):
    phases: dict[Name, Box] = Field(
        min_length=1, max_length=3, description="A region around the same part in each phase."
    )
    switch: Name | None = Field(
        None, description="The switch that it belongs to. Name the phases as its poles."
    )
    alarm: Limits | None = Field(None, description="Its own limits. Keys left out are the camera's.")


class Thermal(Table):
    parts: dict[Name, Part] = Field({}, max_length=MAX_PARTS, description="What to measure, by name.")
    detect: bool | None = Field(
        None, description="Find equipment with the model. Unset: if there are no parts."
    )
    model: File | None = Field(None, description="A model of your own, in place of the shipped one.")
    kelvin_per_count: float | None = Field(
        None, gt=0, le=1, description="The scale of 16-bit frames. Without it they give no temperatures."
    )
    offset_c: float = Field(
        -273.15, ge=-1000, le=1000, description="The temperature of count 0 in 16-bit frames."
    )
    ambient_region: Box | None = Field(
        None,
        description="A region that gives the ambient: something unloaded, in the shade, and not the sky.",
    )
    ambient_topic: Annotated[str, AfterValidator(_topic)] | None = Field(
        None, description="An MQTT topic that carries the air's temperature in °C."
    )
    ambient_from_file: bool = Field(False, description="Use the air temperature in each radiometric JPEG.")
    grades: Grades = Field({}, validate_default=True)
    alarm: Limits = Field({}, validate_default=True)

    @property
    def detects(self) -> bool:
        return not self.parts if self.detect is None else self.detect

    def switch_of(self, part: str) -> str | None:
        return self.parts[part].switch if part in self.parts else None

    def limits_of(self, part: str) -> Limits:
        own = self.parts[part].alarm if part in self.parts else None
        return self.alarm.model_copy(update=own.model_dump(exclude_unset=True)) if own else self.alarm
