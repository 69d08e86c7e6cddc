"""The default text model: one linear function of a document's terms, topics and links."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from scipy import sparse

from morelike.arrays import with_data
from morelike.features.text import TextSpace
from morelike.index import Rows, Space


@dataclass(frozen=True)
class Blend:
    term_weights: np.ndarray
    topic_weights: np.ndarray

    def scores(self, space: Space, rows: Rows) -> np.ndarray:
        from morelike.rules import log_sum_exp

        s = rows.terms @ self.term_weights + rows.dense @ self.topic_weights
        return s if s.ndim == 1 else 10 * s - log_sum_exp(10 * s)[:, None]

    def contributions(self, space: Space, rows: Rows) -> sparse.csr_array:
        w = self.term_weights if self.term_weights.ndim == 1 else self.term_weights.max(axis=1)
        return with_data(rows.terms, rows.terms.data * w[rows.terms.indices])
