from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field
from scipy import sparse
from sklearn.utils import check_random_state

from morelike.estimators.base import PUEstimator, Seed
from morelike.estimators.pu.search import search
from morelike.estimators.pu.svm import fit_svm
from morelike.rules import LinearRule

Cost = Annotated[float, Field(ge=1e-9, le=1e6)]

POSITIVE_COSTS = (2.0 ** np.arange(-3, 4)).tolist()
BALANCES = (2.0 ** np.arange(-2, 2.5, 0.5)).tolist()
NO_SLACK = 1e6


class BiasedSVM(PUEstimator):
    """A linear SVM that takes the unlabeled as negatives, at a lower cost of error than the positives."""

    takes_counts = False

    def __init__(
        self,
        *,
        c_positive: Annotated[Cost | None, Field(description="C+, the cost on positives. Searched if null.")] = None,
        c_unlabeled: Annotated[Cost | None, Field(description="C-, the cost on unlabeled. Searched if null.")] = None,
        noiseless: Annotated[bool, Field(description="Trust every positive: allow no error on them.")] = False,
        random_state: Seed = 0,
    ) -> None:
        self.c_positive = c_positive
        self.c_unlabeled = c_unlabeled
        self.noiseless = noiseless
        self.random_state = random_state

    def _learn(self, X: sparse.csr_array, positive: np.ndarray) -> LinearRule:
        random = check_random_state(self.random_state)

        def fit(X, positive, c, balance):
            return fit_svm(X, positive, c, c * balance * positive.sum() / (~positive).sum(), random)

        c, balance = search(fit, [POSITIVE_COSTS, BALANCES], X, positive, random)
        self.c_positive_, self.c_unlabeled_ = c, float(c * balance * positive.sum() / (~positive).sum())
        return fit(X, positive, c, balance)
