"""The settings of a thermal camera."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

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
        description="`possible` from the first rise, `probable` above the second, `major` above the third.",
    )
    over_ambient_k: Bands = Field(
        [1, 10, 20, 40],
        min_length=4,
        max_length=4,
        description="The same, with `monitor` above the third and `major` above the fourth.",
    )


class Limits(Table):
    over_phases_k: Kelvin = Field(10, description="This far above the other phases is a finding.")
    over_ambient_k: Kelvin = Field(40, description="This far above ambient is a finding.")
    max_c: float | None = Field(None, ge=-50, le=2000, description="This temperature is a finding.")
    persist_s: Seconds = Field(60, description="How long a finding must last, or be gone, in three frames.")
    hysteresis_k: float = Field(3, ge=0, description="It is gone once it is this far below its limit.")

    @model_validator(mode="after")
    def _can_clear(self) -> Self:
        if self.hysteresis_k >= min(self.over_phases_k, self.over_ambient_k):
            raise ValueError("hysteresis_k must be below both rises, or no alarm would clear; lower it")
        return self


class Part(Table):
    phases: dict[Name, Box] = Field(
        min_length=1, max_length=12, description="A region around the same part in each phase."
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
    kelvin_per_count: float | None = Field(None, gt=0, le=1, description="The scale of 16-bit frames...")
    offset_c: float = Field(-273.15, ge=-1000, le=1000, description="...and the temperature of count 0.")
    false_colour: bool = Field(False, description="It is known to give no temperatures, so that is no alarm.")
    ambient_region: Box | None = Field(None, description="Something unloaded, in the shade, and not the sky.")
    ambient_topic: Annotated[str, AfterValidator(_topic)] | None = Field(
        None, description="An MQTT topic that carries the air's temperature in °C."
    )
    ambient_from_file: bool = Field(False, description="Use the air temperature in each radiometric JPEG.")
    grades: Grades = Field({}, validate_default=True)
    alarm: Limits = Field({}, validate_default=True)
