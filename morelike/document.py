"""The one record type that every reader yields and every model reads."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Kind = Literal["text", "table"]


@dataclass(slots=True)
class Document:
    id: str = ""
    title: str = ""
    text: str = ""
    url: str | None = None
    label: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)


# Documents under integer keys that the caller picks: database rows, or positions in a list.
Keyed = Mapping[int, Document]
