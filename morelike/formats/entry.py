"""What every writer is given."""

from dataclasses import dataclass, field
from typing import Any

from morelike.document import Document


@dataclass(slots=True)
class Entry:
    document: Document
    result: dict[str, Any] = field(default_factory=dict)  # rank, score and the like; empty for a whole collection


def result_names(names: list[str]) -> list[str]:
    """The names in an exported record that tell of a ranking, and not of the document: those before `id`."""
    leading = names[: names.index("id")] if "id" in names and "fields" in names else []
    return leading if "rank" in leading or "collection" in leading else []
