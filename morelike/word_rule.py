"""An estimator's fitted rule, applied to the words of indexed documents."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from morelike.arrays import widen, with_data
from morelike.features.space import Rows, Space
from morelike.rules import Rule


@dataclass(frozen=True)
class WordRule:
    columns: np.ndarray
    rule: Rule

    def scores(self, space: Space, rows: Rows) -> np.ndarray:
        return self.rule.scores(word_counts(rows, self.columns))

    def contributions(self, space: Space, rows: Rows) -> sparse.csr_array:
        return widen(self.rule.contributions(word_counts(rows, self.columns)), self.columns, rows.counts.shape[1])


def word_counts(rows: Rows, columns: np.ndarray) -> sparse.csr_array:
    counts = rows.counts[:, columns]
    return with_data(counts, counts.data.astype(np.float32))
