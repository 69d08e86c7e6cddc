"""The API's result objects, for results, exports, similar queries and audits alike."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict

import orjson
from sqlalchemy import Connection, func, select

from app.database import Database, Record
from app.services import store
from app.services.values import Json
from app.tables import documents
from morelike.document import Document
from morelike.model import Reasons
from morelike.ranking import Ranking

SNIPPET_CHARS = 300

Explain = Callable[[Sequence[Document]], list[Reasons]]
# Collections' names by their keys.
Names = Mapping[int, str]

SUMMARIES = select(
    *documents.c["key", "id", "title", "url", "fields"], func.substr(documents.c.text, 1, SNIPPET_CHARS + 1)
).where(store.BY_KEYS)
REFERENCES = select(*documents.c["key", "id", "title"]).where(store.BY_KEYS)


def results(
    database: Database, names: Names, ranking: Ranking, verdicts: Mapping[int, Json], explain: Explain | None
) -> list[Json]:
    """One for each key of `verdicts`, in their order, but for documents deleted this very moment."""
    with database.read() as db:
        rows: dict[int, Record] = {row[0]: row for row in db.execute(SUMMARIES, {"keys": list(verdicts)}).all()}
        copies = duplicates(db, names, ranking, list(verdicts))
        whole = store.fetch(db, list(verdicts)) if explain else {}
    why = reasons(database, names, whole, explain)
    found = []
    for key, verdict in verdicts.items():
        if key in rows:
            _, document_id, title, url, fields, start = rows[key]
            found.append(
                {
                    "collection": names[key >> store.NUMBER_BITS],
                    "id": document_id,
                    "title": title,
                    "url": url,
                    **verdict,
                    "duplicates": copies[key],
                    "snippet": snippet(start),
                    "fields": orjson.Fragment(fields),
                    **why.get(key, {}),
                }
            )
    return found


def snippet(text: str) -> str:
    if len(text) <= SNIPPET_CHARS:
        return text
    last_space = text.rfind(" ", SNIPPET_CHARS - 40, SNIPPET_CHARS)
    return text[: last_space if last_space > 0 else SNIPPET_CHARS - 1] + "…"


def duplicates(db: Connection, names: Names, ranking: Ranking, keys: Sequence[int]) -> dict[int, list[Json]]:
    folded = ranking.copies(keys)
    found = references(db, names, [copy for copies in folded.values() for copy in copies], titled=False)
    return {key: [found[copy] for copy in copies if copy in found] for key, copies in folded.items()}


def reasons(
    database: Database, names: Names, found: Mapping[int, Document], explain: Explain | None
) -> dict[int, Json]:
    """What `explain=true` adds to each result. Examples that were never stored, or are no longer, are left out."""
    if not (explain and found):
        return {}
    explained = explain(list(found.values()))
    with database.read() as db:
        examples = references(db, names, list({near.key for each in explained for near in each.examples}))

    def shown(each: Reasons) -> Json:
        nearest = [
            examples[near.key] | {"similarity": near.similarity} for near in each.examples if near.key in examples
        ]
        return {"reasons": {"terms": [asdict(term) for term in each.terms], "examples": nearest}}

    return dict(zip(found, map(shown, explained), strict=True))


def references(db: Connection, names: Names, keys: Sequence[int], titled: bool = True) -> dict[int, Json]:
    rows = {row[0]: row for row in db.execute(REFERENCES, {"keys": keys}).all()} if keys else {}
    return {
        key: {"collection": names[store.collection_of(key)], "id": rows[key].id}
        | ({"title": rows[key].title} if titled else {})
        for key in keys
        if key in rows
    }
