"""The kinds of value that requests share, and the cursors of lists."""

import base64
from collections.abc import Callable, Sequence
from typing import Annotated, Any, TypeVar

import orjson
from pydantic import BaseModel, ConfigDict, FailFast, Field, StringConstraints, TypeAdapter

from morelike.errors import InvalidInput, LimitExceeded
from morelike.limits import Limits

T = TypeVar("T")
Json = dict[str, Any]

NAME_PATTERN = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"

Name = Annotated[str, StringConstraints(pattern=NAME_PATTERN)]
# Postgres cannot hold or compare a NUL.
Id = Annotated[str, StringConstraints(min_length=1, max_length=1024, pattern=r"^[^\x00]+$")]
Key = Annotated[int, Field(ge=0, lt=2**63)]
# Checking stops at the first bad item, since describing a million of them takes gigabytes.
Batch = Annotated[list[T], FailFast()]

KEY_CURSOR: TypeAdapter[int] = TypeAdapter(Key)
NAME_CURSOR: TypeAdapter[str] = TypeAdapter(Name)


class Strict(BaseModel):
    """A misspelt field is an error, not a silent default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Paging(Strict):
    limit: int = Field(20, ge=1, le=1000, description="The most items to return.")
    cursor: str | None = Field(None, max_length=400, description="The `next_cursor` of the page before.")

    def after(self, shape: TypeAdapter[T]) -> T | None:
        if not self.cursor:
            return None
        try:
            return shape.validate_json(base64.urlsafe_b64decode(self.cursor + "=="))
        except ValueError:
            raise InvalidInput("invalid_cursor", "The cursor is not one that this list gave out.") from None

    def page(self, rows: Sequence[T], place: Callable[[T], object], show: Callable[[T], Json]) -> Json:
        """From up to `limit + 1` rows: the one too many shows that a next page exists."""
        cursor = encode_cursor(place(rows[self.limit - 1])) if len(rows) > self.limit else None
        return {"items": [show(row) for row in rows[: self.limit]], "next_cursor": cursor}


def encode_cursor(place: object) -> str:
    return base64.urlsafe_b64encode(orjson.dumps(place)).decode().rstrip("=")


def check_batch(size: int, what: str, limits: Limits) -> None:
    if size > limits.max_batch_size:
        message = f"{size:,} {what} are too many for one request. Send at most {limits.max_batch_size:,} at a time."
        raise LimitExceeded("batch_too_large", message, limit=limits.max_batch_size)
