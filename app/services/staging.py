"""An import's documents on their way in: written in bulk past the collection's end, then shown all at once."""

from collections.abc import Mapping, Sequence
from typing import Any

import orjson
from sqlalchemy import Connection, bindparam, insert, update

from app.database import NOW
from app.services import collections, store
from app.services.queue import Attempt
from app.tables import arrivals, documents
from app.tables import collections as collections_table
from morelike.document import Document, Kind
from morelike.identity import Changes


class Staging:
    def __init__(self, attempt: Attempt) -> None:
        self._attempt = attempt
        self._database = attempt.workspace.backend.database
        with attempt.stage() as db:
            self.collection = collections.find(db, attempt.workspace, attempt.job.subject)
        store.purge(self._database, store.unpublished(self.collection))
        self._start = self._end = self.collection.reserved
        self._keys: dict[str, int] = {}  # of every document written or looked up
        self._merged: dict[int, dict[str, Any]] = {}
        self.added = 0
        self.replaced: list[int] = []

    @property
    def keys(self) -> range:
        return range(store.key_of(self.collection.key, self._start), store.key_of(self.collection.key, self._end))

    @property
    def end(self) -> int:
        """The collection's `published` once this import is."""
        return int(self._end if self.added else self.collection.published)

    def lookup(self, ids: list[str]) -> Mapping[str, Document]:
        """The documents under these ids, as they will be if the import succeeds."""
        if not self.collection.documents:
            ids = [document_id for document_id in ids if document_id in self._keys]
        with self._database.read() as db:
            found = store.by_id(db, self.collection.key, ids, below=self._end)
        for key, document in found.values():
            self._keys[document.id] = key
            document.fields = self._merged.get(key, document.fields)
        return {document_id: document for document_id, (_, document) in found.items()}

    def write(self, changes: Changes) -> None:
        self.replaced += [self._keys[document.id] for document in changes.replaced]
        if new := changes.created + changes.replaced:
            self._append(new)
        self._merged |= {self._keys[document.id]: document.fields for document in changes.merged}

    def publish(self, db: Connection, kind: Kind) -> None:
        key = self.collection.key
        db.execute(update(collections_table).filter_by(key=key).values(kind=kind, published=self.end))
        if self._merged:
            merges = [{"merged": key, "fields": _json(fields)} for key, fields in self._merged.items()]
            db.execute(update(documents).where(documents.c.key == bindparam("merged")), merges)
        if self.added:
            db.execute(insert(arrivals).values(collection=key, first_key=self.keys.start, added_at=NOW))
        if changes := self.added + len(self._merged):
            store.record_change(db, key, self.added - store.remove(db, key, self.replaced), changes)

    def _append(self, new: Sequence[Document]) -> None:
        collection = self.collection.key
        # Reserved apart from the write, so that no later attempt meets the uncommitted keys of a frozen one.
        reserve = update(collections_table).filter_by(key=collection).returning(collections_table.c.reserved)
        with self._attempt.stage() as db:
            self._end = db.execute(reserve.values(reserved=collections_table.c.reserved + len(new))).scalar_one()
        first = store.key_of(collection, self._end - len(new))
        rows = [
            (key, collection, each.id, each.title, each.url, each.label, _json(each.fields), each.text)
            for key, each in enumerate(new, first)
        ]
        with self._attempt.stage() as db:
            self._database.copy(db, documents, rows)
        self._keys.update((row[2], row[0]) for row in rows)
        self.added += len(rows)


def _json(fields: dict[str, Any]) -> str:
    return orjson.dumps(fields).decode()
