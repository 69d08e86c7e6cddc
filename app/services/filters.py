"""Which documents pass a filter. The matches are found by one scan and cached until the collection changes."""

import operator
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from typing import Annotated, Any

import numpy as np
import orjson
from pydantic import AfterValidator, Field, StringConstraints

from app.backend import Backend
from app.database import Record
from app.services import store
from app.services.values import Strict
from app.tables import documents
from morelike.document import Document

CONDITION = re.compile(r"^([^=!<>]+)(!=|<=|>=|=|<|>)([\s\S]*)$")
ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
WORD_OR_PHRASE = re.compile(r'"([^"]+)"|([^\s"]+)')
# Letters of the scripts that put spaces between words; in the others a word may start anywhere.
SPACED_LETTER = re.compile(r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\U0010ffff]")

Condition = Annotated[str, StringConstraints(pattern=CONDITION.pattern, max_length=500)]
Moment = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]


class Filter(Strict):
    where: list[Condition] = Field(
        [],
        max_length=20,
        description="Conditions on fields, such as `year>=2020` or `folder=Recipes`, with `=`, `!=`, `<`, `<=`, `>` "
        "or `>=`. All must hold, except that several `=` on one field are alternatives. Letter case is ignored, "
        "and a folder includes the folders in it.",
    )
    words: str | None = Field(
        None, max_length=500, description='Words, word beginnings or "phrases" that the title or text must all hold.'
    )
    since: Moment | None = Field(None, description="Only documents imported after this time (UTC unless it says).")

    @property
    def identity(self) -> tuple[object, ...]:
        return (*self.where, self.words or None, self.since)

    @property
    def passes_all(self) -> bool:
        return not (self.where or self.words or self.since)


def matching(backend: Backend, collections: Iterable[Record], wanted: Filter) -> np.ndarray:
    """The keys of the documents that pass, ascending within each collection."""

    def in_one(collection: Record) -> np.ndarray:
        return backend.views.get(
            ("matches", collection.key, collection.revision, wanted.identity),
            lambda: np.fromiter(_scan(backend, collection, wanted), np.int64),
            lambda keys: keys.nbytes,
        )

    return np.concatenate([np.empty(0, np.int64), *map(in_one, collections)])


def stream(backend: Backend, collection: Record, wanted: Filter) -> Iterator[dict[int, Document]]:
    """The documents that pass, in batches."""
    if wanted.passes_all:
        yield from store.stream(backend.database, store.published(collection))
        return
    for keys in store.batches(matching(backend, [collection], wanted).tolist()):
        with backend.database.read() as db:
            batch = store.fetch(db, keys)
        yield batch


def _scan(backend: Backend, collection: Record, wanted: Filter) -> Iterator[int]:
    keys = store.published(collection)
    if wanted.since:
        with backend.database.read() as db:
            keys = range(store.first_key_since(db, collection.key, wanted.since) or keys.stop, keys.stop)
    tests = _field_tests(wanted.where)
    words = [_folded(phrase or word) for phrase, word in WORD_OR_PHRASE.findall(wanted.words or "")]
    columns = [documents.c[name] for name in ("id", "label", "url", "fields", *(("title", "text") if words else ()))]
    for rows in store.scan(backend.database, keys, *columns):
        for key, document_id, label, url, fields, *texts in rows:
            if tests:
                values = {"id": document_id, "label": label, "url": url}
                values |= {name.casefold(): value for name, value in orjson.loads(fields).items()}
                if not all(test(values) for test in tests):
                    continue
            text = _folded(" ".join(texts))
            if all(_holds(text, word) for word in words):
                yield key


def _holds(text: str, word: str) -> bool:
    start = text.find(word)
    while start > 0 and SPACED_LETTER.match(word) and SPACED_LETTER.match(text, start - 1):
        start = text.find(word, start + 1)
    return start >= 0


def _field_tests(conditions: list[str]) -> list[Callable[[dict[str, Any]], bool]]:
    alternatives: dict[tuple[str, str, int], list[str]] = {}
    for place, condition in enumerate(conditions):
        name, sign, value = (part.strip() for part in CONDITION.split(condition)[1:4])
        alternatives.setdefault((name.casefold(), sign, 0 if sign == "=" else place), []).append(value)
    return [_field_test(name, sign, values) for (name, sign, _), values in alternatives.items()]


def _field_test(name: str, sign: str, wanted: list[str]) -> Callable[[dict[str, Any]], bool]:
    bounds = [_comparable(value) for value in wanted]

    def holds(value: float | str, bound: float | str) -> bool:
        if sign in ORDERINGS:
            return value != "" and type(value) is type(bound) and ORDERINGS[sign](value, bound)
        return value == bound or (name == "folder" and f"/{bound}/" in f"/{value}/")

    def test(fields: dict[str, Any]) -> bool:
        found = fields.get(name)
        values = found if isinstance(found, list) else [found]
        return any(holds(_comparable(value), bound) for value in values for bound in bounds) != (sign == "!=")

    return test


def _comparable(value: object) -> float | str:
    """A number where it reads as one, so that "2020" from a CSV file equals 2020 from JSON."""
    text = "" if value is None else _folded(str(value)).strip()
    return float(text) if re.fullmatch(r"[+-]?\d{1,15}(\.\d+)?(e[+-]?\d+)?", text) else text


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
