"""Pick the default method's form for what the user has: text or a table, positives or classes."""

from dataclasses import replace

import numpy as np

from morelike.auto.boilerplate import without_boilerplate
from morelike.auto.classes import fit_classes
from morelike.auto.folds import FINAL, Folds
from morelike.auto.ground import Ground, mixed
from morelike.auto.mixing import adapt, first_scores, usual_mix
from morelike.auto.positives import first_opinions, second_opinions
from morelike.auto.resemblance import fit_resemblance
from morelike.auto.source import judge_source
from morelike.auto.tables import fit_table
from morelike.auto.verdicts import heed_near_misses
from morelike.features.text import TextSpace
from morelike.lesson import Fit, Lesson


def fit_auto(lesson: Lesson, classes: np.ndarray | None) -> Fit:
    if not isinstance(lesson.index.space, TextSpace):
        return fit_table(lesson, classes)
    return _fit_positives(lesson) if classes is None else Fit(fit_classes(lesson, classes), np.zeros(0))


def _fit_positives(lesson: Lesson) -> Fit:
    if lesson.is_outside and (cleaned := without_boilerplate(lesson.documents)):
        lesson = replace(lesson, examples=lesson.index.space.embed_list(cleaned))
    ground = Ground(lesson)
    folds = Folds(ground, len(lesson.examples) + len(lesson.liked), lesson.seed)
    opinions = first_opinions(ground, folds)
    if not opinions["centroid"].scores.any() and not ground.topics[folds.positives].any():
        return Fit(ground.blend([(1, opinions["centroid"])], slice(FINAL, None)), np.zeros(0))  # all score the same
    source = judge_source(lesson)
    if source == "broad":
        return fit_resemblance(ground, folds, len(lesson.examples))
    lesson.progress("training", 0.5)
    foreign = source == "other"
    # A spy from another source scores by its source, so its neighbours in the corpus stand in for it.
    first = opinions["neighbours"].scores if foreign else first_scores(opinions)
    opinions |= second_opinions(ground, folds, first)
    mix = usual_mix(opinions, len(folds.positives))
    mix = heed_near_misses(mix if foreign else adapt(mix, folds), opinions, ground, folds)
    held_out = folds.held_out(opinions["later neighbours"].scores if foreign else mixed(mix), mixed(mix))
    return Fit(ground.blend(mix, slice(FINAL, None)), held_out[: len(lesson.examples)], foreign=foreign)
