"""An estimator's fitted rule, applied to the words of indexed documents."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from morelike.arrays import unit_sparse_rows, widen
from morelike.index import Rows, Space
from morelike.rules import Rule


@dataclass(frozen=True)
class WordRule:
    columns: np.ndarray
    weighted: bool  # the rule reads tf-idf, not counts
    rule: Rule

    def scores(self, space: Space, rows: Rows) -> np.ndarray:
        return self.rule.scores(word_features(rows, self.columns, self.weighted))

    def contributions(self, space: Space, rows: Rows) -> sparse.csr_array:
        narrow = self.rule.contributions(word_features(rows, self.columns, self.weighted))
        return widen(narrow, self.columns, rows.terms.shape[1])


def word_features(rows: Rows, columns: np.ndarray, weighted: bool) -> sparse.csr_array:
    features = unit_sparse_rows(rows.terms[:, columns]) if weighted else rows.counts[:, columns]
    return features.astype(np.float64)
