"""Results, feedback and whole collections as streamed files."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from typing import Literal

import numpy as np
from pydantic import Field
from sqlalchemy import select

from app.backend import Workspace
from app.services import collections, feedback, filters, items, listings, snapshots, store
from app.services.filters import Filter
from app.services.items import Explain
from app.services.listings import Listing, Selector
from app.services.snapshots import Snapshot
from app.services.values import Strict
from app.tables import arrivals
from morelike.document import Document, Kind
from morelike.formats.export import WRITERS, Entry

FEED_ENTRIES = 100


class ExportFormat(Strict):
    format: Literal["jsonl", "csv", "xlsx", "ris", "bibtex", "bookmarks", "atom"] = "jsonl"


class CollectionExport(Filter, ExportFormat):
    pass


class ResultExport(Selector, ExportFormat):
    limit: int | None = Field(
        None, ge=1, lt=2**31, description=f"By default all, or {FEED_ENTRIES} in a feed without `since`."
    )


@dataclass(frozen=True)
class Download:
    filename: str
    media_type: str
    content: Iterator[bytes]


def of_results(workspace: Workspace, name: str, query: ResultExport) -> Download:
    snapshot = snapshots.take(workspace, name)
    cut = query.cut(snapshot)
    listing = listings.select(snapshot, query, query.judged or "exclude", cut)
    if query.judged is None and query.relevant is not False and snapshot.marks:
        # The reading list: first what the user has judged relevant, then what is still to read.
        liked = listings.select(snapshot, query.model_copy(update={"relevant": True}), "only", cut)
        listing = Listing(listing.ranking, np.concatenate([liked.positions, listing.positions]))
    limit = query.limit or (FEED_ENTRIES if query.format == "atom" and not query.since else None)
    entries = _result_entries(
        snapshot, Listing(listing.ranking, listing.positions[:limit]), cut, query.explainer(snapshot)
    )
    return _download(name, snapshot.corpus.recipe.kind, query, entries)


def of_collection(workspace: Workspace, name: str, query: CollectionExport) -> Download:
    with workspace.read() as db:
        collection = collections.find(db, workspace, name)

    def entries(batches: Iterator[dict[int, Document]], end: int) -> Iterator[Entry]:
        while True:
            yield from (Entry(document, {}) for batch in batches for document in batch.values())
            # An import meanwhile moves the documents that it updates to the end, so the export follows them there.
            current = collections.again(workspace, collection)
            if current.published == end:
                return
            batches, end = filters.stream(workspace.backend, current, query, start=end), current.published

    content = entries(filters.stream(workspace.backend, collection, query), collection.published)
    return _download(name, collection.kind or "text", query, content)


def of_feedback(workspace: Workspace, name: str, query: ExportFormat) -> Download:
    snapshot = snapshots.take(workspace, name)
    with workspace.read() as db:
        marks = iter(db.execute(feedback.marks_of(snapshot.row)).all())

    def entries() -> Iterator[Entry]:
        while batch := list(islice(marks, store.BATCH)):
            with workspace.read() as db:
                found = store.fetch(db, [mark.document for mark in batch])
            for mark in batch:
                if mark.document in found:
                    said = {"collection": mark.collection, "relevant": mark.relevant, "judged": mark.relevant}
                    yield Entry(found[mark.document], said)

    return _download(f"{name}-feedback", snapshot.corpus.recipe.kind, query, entries())


def _download(title: str, kind: Kind, query: ExportFormat, entries: Iterator[Entry]) -> Download:
    writer = WRITERS[query.format]
    filename = f"{title}.{writer.extension.lstrip('.')}"
    return Download(filename, writer.media_type, writer.write(entries, title, kind))


def _result_entries(snapshot: Snapshot, listing: Listing, cut: float, explain: Explain | None) -> Iterator[Entry]:
    database, names = snapshot.backend.database, snapshot.names
    with database.read() as db:
        imports = db.execute(
            select(arrivals).where(arrivals.c.collection.in_(names)).order_by(arrivals.c.first_key)
        ).all()
    first_keys = np.array([each.first_key for each in imports])
    times = [datetime.fromtimestamp(each.added_at, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ") for each in imports]
    for start in range(0, len(listing.positions), store.BATCH):
        positions = listing.positions[start : start + store.BATCH]
        verdicts = listings.verdicts(snapshot, listing.ranking, positions, cut, first_rank=start + 1)
        with database.read() as db:
            found = store.fetch(db, list(verdicts))
            copies = items.duplicates(db, names, listing.ranking, list(found))
        why = items.reasons(database, names, found, explain)
        arrived = (np.searchsorted(first_keys, list(found), side="right") - 1).tolist()
        for (key, document), arrival in zip(found.items(), arrived, strict=True):
            origin = {"collection": names[store.collection_of(key)], "rank": verdicts[key]["rank"]}
            extras = {"duplicates": copies[key], "added_at": times[arrival], **why.get(key, {})}
            yield Entry(document, origin | verdicts[key] | extras)
