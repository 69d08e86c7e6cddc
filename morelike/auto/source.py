"""Notice examples that come from another source than the corpus. They are no fair sample of its relevant documents."""

from collections.abc import Mapping

import numpy as np

from morelike.arrays import TINY
from morelike.auto.folds import FINAL, Folds
from morelike.auto.ground import Ground, Opinion
from morelike.auto.positives import first_opinions
from morelike.estimates import FEWEST_EXAMPLES
from morelike.features.text import TextSpace
from morelike.lesson import Lesson

LEAST_FOCUS = 0.81
FEWEST_DOCUMENTS = 500  # to tell a broad subject by
OUTRANKING = 5


def is_foreign(lesson: Lesson) -> bool:
    """For the methods that have no opinions of their own to go by."""
    if not lesson.is_outside or not isinstance(lesson.index.space, TextSpace):
        return False
    ground = Ground(lesson)
    folds = Folds(ground, len(lesson.examples) + len(lesson.liked), lesson.seed)
    opinions = first_opinions(ground, folds)
    return is_broad(lesson, folds, opinions) or stands_apart(lesson, ground, folds, opinions)


def is_broad(lesson: Lesson, folds: Folds, opinions: Mapping[str, Opinion]) -> bool:
    """Whether outside examples single out no part of the corpus, as a whole field's papers do in a wider field's.

    A part stands out as a tail of high word scores that the neighbours confirm. Without one, what a classifier
    learns is mostly how the sources differ.
    """
    if not lesson.is_outside or len(lesson.examples) < FEWEST_EXAMPLES or len(folds.unlabeled) < FEWEST_DOCUMENTS:
        return False
    words, neighbours = (opinions[name].scores[folds.unlabeled, FINAL] for name in ("words", "neighbours"))
    agreement, skew = np.mean(words * neighbours) / max(neighbours.std(), TINY), np.mean(words**3)
    return bool(words.any() and agreement + 0.12 * skew < LEAST_FOCUS)


def stands_apart(lesson: Lesson, ground: Ground, folds: Folds, opinions: Mapping[str, Opinion]) -> bool:
    """Whether outside examples differ from the corpus in length, or in words that their neighbours do not share."""
    if not lesson.is_outside:
        return False
    lengths = np.diff(ground.terms.indptr)
    shortest, longest = np.quantile(lengths[folds.unlabeled], [0.05, 0.95])
    if not 0.8 * shortest <= np.median(lengths[folds.positives]) <= 1.5 * longest:
        return True
    if len(lesson.examples) < FEWEST_EXAMPLES:
        return False
    by_words, by_neighbours = (np.median(folds.spy_ranks(opinions[name].scores)) for name in ("words", "neighbours"))
    return bool(OUTRANKING * (by_words + 2) < by_neighbours)
