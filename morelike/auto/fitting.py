"""Pick the default method's form for what the user has: text or a table, positives or classes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from morelike.arrays import spread, stack
from morelike.auto.blend import Blend
from morelike.features.text import TextSpace
from morelike.index import Rows, Space
from morelike.lesson import Fit, Lesson
from morelike.rules import Rule

MOST_TABLE_ROWS = 100_000


@dataclass(frozen=True)
class RowRule:
    rule: Rule

    def scores(self, space: Space, rows: Rows) -> np.ndarray:
        return self.rule.scores(rows.dense)

    def contributions(self, space: Space, rows: Rows) -> sparse.csr_array:
        return sparse.csr_array(self.rule.contributions(rows.dense))


def fit_auto(lesson: Lesson, classes: np.ndarray | None) -> Fit:
    if isinstance(lesson.index.space, TextSpace):
        e = lesson.examples
        if classes is not None:
            y = np.eye(classes.max() + 1, dtype=np.float32)[classes]
            y /= y.sum(0)
            return Fit(Blend(e.terms.T @ y, e.dense.T @ y), np.zeros(0))
        e = stack([e, lesson.liked])
        y = np.full(len(e), 1 / len(e), np.float32)
        blend = Blend(e.terms.T @ y, e.dense.T @ y)
        return Fit(blend, blend.scores(lesson.index.space, lesson.examples) - 2 / len(e))
    return _fit_table(lesson, classes)


def _fit_table(lesson: Lesson, classes: np.ndarray | None) -> Fit:
    from morelike.auto.lookalikes import fit_lookalikes, fit_row_classes  # these import scikit-learn

    usable = lesson.index.space.columns.filled_in(lesson.documents)
    unlabeled = lesson.index.rows(lesson.unlabeled[spread(len(lesson.unlabeled), MOST_TABLE_ROWS, lesson.seed)]).dense
    if classes is not None:
        return Fit(
            RowRule(fit_row_classes(lesson.examples.dense, classes, unlabeled, usable, lesson.seed)), np.zeros(0)
        )
    positives = stack([lesson.examples.dense, lesson.liked.dense])
    rule, held_out = fit_lookalikes(positives, unlabeled, lesson.negatives.dense, usable, lesson.seed)
    return Fit(RowRule(rule), held_out[: len(lesson.examples)])
