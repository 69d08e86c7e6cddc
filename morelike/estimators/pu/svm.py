"""The linear SVM with hinge loss that Biased SVM and the two-step methods fit."""

import warnings

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from morelike.rules import LinearRule

# LIBLINEAR's own default for this solver. scikit-learn's is a thousand times finer, and classifies no better.
TOLERANCE = 0.1


def fit_svm(
    X: sparse.csr_array, positive: np.ndarray, c_positive: float, c_negative: float, random: np.random.RandomState
) -> LinearRule:
    svm = LinearSVC(loss="hinge", tol=TOLERANCE, class_weight={1: c_positive, 0: c_negative}, random_state=random)
    # The cap on passes is what bounds the time for extreme costs; the last iterate is a usable classifier.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm.fit(X, positive.astype(np.int8))
    return LinearRule(svm.coef_[0].astype(X.dtype), float(svm.intercept_[0]))
