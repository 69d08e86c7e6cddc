"""The API's objects, as plain dictionaries with known keys. The server's /docs describes each key."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NotRequired, TypedDict

Json = dict[str, Any]
# A collection's name, or a part of one: {"collection": "links", "where": ["folder=Recipes"]}.
Selection = str | Mapping[str, Any]
Selections = Selection | Sequence[Selection]


class Collection(TypedDict):
    name: str
    kind: Literal["text", "table"] | None
    documents: int
    created_at: str
    updated_at: str


class Document(TypedDict):
    id: str
    title: NotRequired[str]
    text: NotRequired[str]
    url: NotRequired[str | None]
    label: str | None
    fields: Json


class Job(TypedDict):
    id: str
    type: str
    subject: str
    status: Literal["queued", "running", "succeeded", "failed", "canceled"]
    progress: Json
    result: Any
    error: Json | None


class ImportReport(TypedDict):
    received: int
    created: int
    updated: int
    duplicates: int
    skipped: int
    failed: int
    format: str | None
    encoding: str | None
    columns: dict[str, str]
    problems: list[Json]
    warnings: list[str]


class Result(TypedDict):
    collection: str
    id: str
    title: str
    url: str | None
    rank: int
    score: float
    duplicates: list[Json]
    snippet: NotRequired[str]
    fields: NotRequired[Json]
    relevant: NotRequired[bool]
    label: NotRequired[str]
    probability: NotRequired[float]
    judged: NotRequired[bool | None]
    reasons: NotRequired[Json]


class Model(TypedDict):
    name: str
    version: int | None
    status: Literal["training", "ready", "failed"]
    stale: bool
    method: str | None
    options: Json
    classes: list[str] | None
    counts: dict[str, int]
    top_terms: list[Json]
    misfiled: list[Json]
    warnings: list[str]
    estimates: Json | None
    unread: Json | None


class Audit(TypedDict):
    size: int
    judged: int
    pending: int
    items: list[Json]
    estimates: Json | None
    unread: Json | None
