"""Pick the default method's form for what the user has: text or a table, positives or classes."""

import numpy as np

from morelike.arrays import stack
from morelike.auto.blend import Blend
from morelike.features.text import TextSpace
from morelike.lesson import Fit, Lesson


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
    from morelike.auto.tables import fit_table

    return fit_table(lesson, classes)
