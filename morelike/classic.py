"""Run the scikit-learn estimators of the method table on an index."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from morelike.arrays import spread, stack
from morelike.errors import InvalidInput
from morelike.estimates import FEWEST_EXAMPLES, carry_over
from morelike.features.text import TextSpace
from morelike.index import Rows, Space
from morelike.lesson import Fit, Lesson
from morelike.methods import Method
from morelike.word_rule import WordRule, word_features

MOST_UNLABELED = 100_000
FOLDS = 4
ENOUGH_HELD_OUT = 100
# The published methods drop these, so their results here can be set beside the papers'.
DROPPED_WORDS = " ".join([*ENGLISH_STOP_WORDS, *"abcdefghijklmnopqrstuvwxyz0123456789"])


def fit_classic(lesson: Lesson, method: Method, classes: np.ndarray | None) -> Fit:
    space = lesson.index.space
    if not isinstance(space, TextSpace):
        raise InvalidInput("unknown_method", f"The method {method.name!r} reads words. For tables, use 'auto'.")
    columns = _word_columns(space)
    views = np.split(np.arange(len(columns)), np.searchsorted(columns, space.view_starts[1:]))
    estimator = method.build(lesson.options, views if len(views) > 1 else ())

    # A larger corpus is scored whole, but teaches these methods no more.
    sample = lesson.index.rows(lesson.unlabeled[spread(len(lesson.unlabeled), MOST_UNLABELED, lesson.seed)])
    parts = [lesson.examples, lesson.liked, lesson.negatives, sample]
    weighted = method.features == "tfidf"
    features = stack([word_features(rows, columns, weighted) for rows in parts])
    examples = len(lesson.examples)
    if classes is not None:
        estimator.fit(features, np.append(classes, np.full(len(sample), -1)))
        return Fit(WordRule(columns, weighted, estimator.rule_), np.zeros(0))
    labels = (np.arange(features.shape[0]) < examples + len(lesson.liked)).astype(int)
    estimator.fit(features, labels)
    held_out = _held_out_scores(lesson, estimator, features, labels)
    return Fit(WordRule(columns, weighted, estimator.rule_), held_out, threshold=0.0)


def _word_columns(space: TextSpace) -> np.ndarray:
    columns = []
    for start, vocabulary in zip(space.view_starts, space.vocabularies, strict=True):
        repeated = np.flatnonzero(vocabulary.frequencies[: vocabulary.word_count] >= 2)
        columns.append(start + np.setdiff1d(repeated, list(vocabulary.names(DROPPED_WORDS))))
    if not sum(map(len, columns)):
        raise InvalidInput("empty_vocabulary", "No word occurs in two documents of the corpus. Use the method 'auto'.")
    return np.concatenate(columns).astype(np.int32)


def _held_out_scores(lesson: Lesson, fitted: Any, features: sparse.csr_array, labels: np.ndarray) -> np.ndarray:
    """Refit with some examples hidden among the unlabeled, as the relevant documents are. NaN if not needed."""
    count = len(lesson.examples)
    if count < FEWEST_EXAMPLES:
        return np.zeros(0)
    held_out, final = np.full(count, np.nan), fitted.rule_.scores(features)[labels == 0]
    for done, hidden in enumerate(np.array_split(np.random.default_rng(lesson.seed).permutation(count), FOLDS)):
        lesson.progress("checking on held-out examples", done / FOLDS)
        fewer = labels.copy()
        fewer[hidden] = 0
        scores = fitted.settled().fit(features, fewer).rule_.scores(features)
        held_out[hidden] = carry_over(scores[hidden], scores[labels == 0], final)
        if np.isfinite(held_out).sum() >= ENOUGH_HELD_OUT:
            break
    return held_out
