"""What requests and answers are built from."""

from datetime import UTC, datetime
from typing import Annotated

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    ConfigDict,
    Field,
    PlainSerializer,
    StringConstraints,
    WithJsonSchema,
)

from daemon.config.values import MAX_NAME_LENGTH, check_name
from storage.records import stamp

PRINTABLE = r"^[^\x00-\x1f\x7f-\x9f]*$"


def _in_utc(time: datetime) -> datetime:
    if not 1900 < time.year < 9000:
        raise ValueError("give a year between 1900 and 9000")
    return time.astimezone(UTC)


Text = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500, pattern=PRINTABLE)
]
Exact = Annotated[str, StringConstraints(min_length=1, max_length=500, pattern=PRINTABLE)]  # a known name
NewName = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_NAME_LENGTH), AfterValidator(check_name)
]
Time = Annotated[AwareDatetime, AfterValidator(_in_utc)]
Number = Annotated[int, Field(ge=0, lt=2**53)]
Stamp = Annotated[datetime, PlainSerializer(stamp), WithJsonSchema({"type": "string", "format": "date-time"})]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", hide_input_in_errors=True)


class Signed(Body):
    by: Text | None = Field(None, description="Who does it. Needed without accounts, and ignored with one.")
    why: Text | None = Field(None, description="The reason, for the record.")


class Problem(BaseModel):
    detail: str = Field(description="The cause, and the mend.")
