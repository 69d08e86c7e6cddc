"""The space of a table: its columns, encoded as numbers."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
from scipy import sparse

from morelike.document import Document, Keyed
from morelike.duplicates import fingerprint_rows
from morelike.features.space import Rows, Space, keys_of
from morelike.features.table import Columns, learn_columns
from morelike.progress import Progress

SAMPLE_ROWS = 50_000


@dataclass(frozen=True)
class TableSpace(Space):
    columns: Columns

    def embed(self, batch: Keyed) -> Rows:
        documents = list(batch.values())
        nothing = sparse.csr_array((len(documents), 0), dtype=np.float32)
        return Rows(keys_of(batch), fingerprint_rows(documents), self.columns.encode(documents), *[nothing] * 3)

    def closeness(self, rows: Rows, others: Rows) -> np.ndarray:
        left, right = rows.dense, others.dense
        squared = np.square(left).sum(axis=1)[:, None] + np.square(right).sum(axis=1) - 2 * left @ right.T
        closeness: np.ndarray = 1 / (1 + np.sqrt(np.maximum(squared, 0) / max(1, len(set(self.columns.sources)))))
        return closeness

    def name_features(self, document: Document) -> dict[int, str]:
        return dict(enumerate(self.columns.sources))


def learn_table_space(batches: Iterable[Keyed], size: int, progress: Progress) -> tuple[TableSpace, list[Rows]]:
    """The columns are learned from the first rows, so that the rest can stream."""
    stream = iter(batches)
    first = list(_first_batches(stream))
    space = TableSpace(learn_columns([document for batch in first for document in batch.values()]))
    segments, seen = [], 0
    for batch in chain(first, stream):
        segments.append(space.embed(batch))
        seen += len(batch)
        progress("reading columns", min(1, seen / size))
    return space, segments


def _first_batches(stream: Iterator[Keyed]) -> Iterator[Keyed]:
    rows = 0
    while rows < SAMPLE_ROWS and (batch := next(stream, None)):
        rows += len(batch)
        yield batch
