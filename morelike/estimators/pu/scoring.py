"""Judge a classifier without negatives, by r² / Pr[f(X) = 1].

This equals precision · recall / Pr[Y = 1], so it behaves like the F-score, and all of it can be measured on
positive and unlabeled examples. Lee and Liu (2003), "Learning with positive and unlabeled examples using weighted
logistic regression".
"""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import make_scorer
from sklearn.utils import check_consistent_length

from morelike.errors import InvalidInput


def pu_score(y_true: ArrayLike, y_pred: ArrayLike) -> float:
    """The squared recall on the known positives (y = 1), over the share of all examples predicted positive.

    Keeping everything scores 1, and keeping nothing 0.
    """
    check_consistent_length(y_true, y_pred)
    positive, kept = np.ravel(y_true) == 1, np.ravel(y_pred) == 1
    if not positive.any():
        raise InvalidInput("no_positives", "The score needs a known positive (y = 1). Use fewer, stratified folds.")
    return float(kept[positive].mean() ** 2 / kept.mean()) if kept.any() else 0.0


pu_scorer = make_scorer(pu_score)
