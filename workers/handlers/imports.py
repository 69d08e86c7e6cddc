"""The import job: read the upload, stage its documents, score them under the collection's models, publish."""

import io
from functools import partial
from itertools import accumulate
from typing import Any, BinaryIO

from app.services import collections, indexes
from app.services.arrivals import score_arrivals
from app.services.imports import ImportOptions, kind_for
from app.services.queue import Attempt
from app.services.staging import Staging
from morelike.formats import ImportReport, Source, read_documents
from morelike.identity import reconcile


def run(attempt: Attempt) -> None:
    workspace, payload = attempt.workspace, attempt.job.payload
    settings = workspace.backend.settings
    staging, report = Staging(attempt), ImportReport()
    options = ImportOptions.model_validate(payload["options"])
    options.kind = kind = kind_for(staging.collection, options.kind)
    with workspace.backend.artifacts.open(payload["upload"]) as upload:
        sources = _sources(upload, payload["files"])
        for batch in read_documents(sources, options, settings, report, attempt.progress, settings.fetch_networks):
            staging.write(reconcile(batch, staging.lookup, options.upsert, report))
    scored = score_arrivals(attempt, staging)
    with attempt.publish(report.model_dump(mode="json")) as db:
        staging.publish(db, kind)
        scored.publish(db)
        collection = collections.find(db, workspace, attempt.job.subject)
        corpus = indexes.alone(collection)
        if corpus.documents > indexes.INLINE_DOCUMENTS:
            row = indexes.latest(db, corpus)
            if row is None or corpus.has_outgrown(row) or not indexes.is_quick(corpus, row):
                indexes.prepare(db, workspace, collection)


def _sources(upload: BinaryIO, files: list[tuple[str, int]]) -> list[Source]:
    def open_part(start: int, size: int) -> BinaryIO:
        return io.BufferedReader(_Part(upload, start, size), 2**18)

    ends = accumulate(size for _, size in files)
    return [
        Source(name, partial(open_part, end - size, size), size) for (name, size), end in zip(files, ends, strict=True)
    ]


class _Part(io.RawIOBase):
    """One of the files that lie one after another in an upload."""

    def __init__(self, upload: Any, start: int, size: int) -> None:
        self._upload, self._start, self._size, self._position = upload, start, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def readinto(self, buffer: Any) -> int:
        self._upload.seek(self._start + min(self._position, self._size))
        count: int = self._upload.readinto(memoryview(buffer)[: max(0, self._size - self._position)])
        self._position += count
        return count
