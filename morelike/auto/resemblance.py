"""Plain similarity to the examples, in the words that carry a subject. It cannot learn how two sources differ."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from morelike.arrays import unit_rows, unit_sparse_rows, widen, with_data
from morelike.auto.folds import Folds
from morelike.auto.ground import Ground
from morelike.index import Rows, Space
from morelike.lesson import Fit

BROAD_TOPICS = 48
HALF_TOPICAL = 0.025
NEGATIVE_WEIGHT = 0.5
SPIES_KEPT = 1.9  # standard deviations: about 95% of them
SHARES_DROPPED = (0.25, 0.45)  # at least and at most, since the subject is known to be broad
COMMON_WORD_BONUS = 3


@dataclass(frozen=True)
class Resemblance:
    columns: np.ndarray
    scales: np.ndarray
    centroid: np.ndarray

    def scores(self, space: Space, rows: Rows) -> np.ndarray:
        return np.asarray(_scaled(rows.terms[:, self.columns], self.scales) @ self.centroid)

    def contributions(self, space: Space, rows: Rows) -> sparse.csr_array:
        terms = _scaled(rows.terms[:, self.columns], self.scales)
        return widen(with_data(terms, terms.data * self.centroid[terms.indices]), self.columns, rows.terms.shape[1])


def fit_resemblance(ground: Ground, folds: Folds) -> Fit:
    """The cut is low enough for nearly any example: the corpus's own documents on the subject score lower still."""
    scales = _topicality(ground) * _word_scales(ground)
    terms = _scaled(ground.terms, scales)
    centroid = terms[folds.positives].mean(axis=0)
    if len(folds.negatives):
        centroid -= (
            NEGATIVE_WEIGHT * terms[folds.negatives].sum(axis=0) / max(len(folds.negatives), len(folds.positives))
        )
    scores = terms @ centroid
    count = len(folds.positives)
    spies = (count * scores[folds.positives] - 1) / (count - 1)  # each without its own part in the centroid
    cut = np.clip(spies.mean() - SPIES_KEPT * spies.std(), *np.quantile(scores[folds.unlabeled], SHARES_DROPPED))
    return Fit(Resemblance(ground.columns, scales, centroid), np.zeros(0), float(cut), foreign=True)


def _topicality(ground: Ground) -> np.ndarray:
    """From 0 for a word of any subject to 1 for one whose documents agree in their topics. It needs no stop list."""
    topics = ground.topics[: ground.size, :BROAD_TOPICS]
    holding = ground.holding(np.arange(ground.size))
    pooled, counts = holding.T @ unit_rows(topics - topics.mean(axis=0)), np.maximum(holding.sum(axis=0), 1)
    over_chance = np.square(pooled).sum(axis=1) / (counts * (1 - counts / (ground.size + 1))) - 1
    agreement = np.maximum(over_chance, 0) / counts
    return np.asarray(agreement / (agreement + HALF_TOPICAL))


def _word_scales(ground: Ground) -> np.ndarray:
    """Pairs are a venue's phrasing. Common words count for more than elsewhere, since the subject is common."""
    scales = [
        (np.arange(each.width) < each.word_count) * (1 + COMMON_WORD_BONUS / each.idf)
        for each in ground.space.vocabularies
    ]
    return np.asarray(np.concatenate(scales)[ground.columns])


def _scaled(terms: sparse.csr_array, scales: np.ndarray) -> sparse.csr_array:
    return unit_sparse_rows(with_data(terms, terms.data * scales.take(terms.indices)))
