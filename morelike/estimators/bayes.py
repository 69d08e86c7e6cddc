"""Multinomial naive Bayes and its EM loop, for every method that needs them.

Nigam, McCallum, Thrun and Mitchell (2000), "Text classification from labeled and unlabeled documents using EM".
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from morelike.rules import LinearRule, log_sum_exp

# A smaller membership changes nothing, and subnormal numbers make the products many times slower.
LOG_NEGLIGIBLE = -40.0


@dataclass(frozen=True)
class Mixture:
    log_words: np.ndarray  # (words, components), 0 for words outside the vocabulary
    log_priors: np.ndarray

    def joint(self, counts: sparse.csr_array) -> np.ndarray:
        """log Pr(document, component)."""
        return np.asarray(counts @ self.log_words + self.log_priors)

    def log_odds(self) -> LinearRule:
        """Of component 1 against component 0. Unlike probabilities, these do not round to ties."""
        return LinearRule(self.log_words[:, 1] - self.log_words[:, 0], float(self.log_priors[1] - self.log_priors[0]))


@dataclass(frozen=True)
class Round:
    mixture: Mixture
    joint: np.ndarray  # of the training documents
    objective: float  # the log posterior, which EM never lowers


def document_frequency(X: sparse.csr_array) -> np.ndarray:
    return np.asarray(X.count_nonzero(axis=0))


def one_hot(codes: np.ndarray, width: int) -> np.ndarray:
    """A code of -1 gives a row that belongs nowhere."""
    return np.asarray(codes[:, None] == np.arange(width))


def fit_mixture(
    counts: sparse.csr_array, memberships: np.ndarray, smoothing: float, vocabulary: np.ndarray | None = None
) -> Mixture:
    """The M-step. `vocabulary` masks the words that take part: by default, those that occur in `counts`."""
    vocabulary = document_frequency(counts) > 0 if vocabulary is None else vocabulary
    memberships = memberships.astype(counts.dtype, copy=False)
    words = counts.T @ memberships
    words += smoothing
    words[~vocabulary] = 0
    words /= np.maximum(words.sum(axis=0, dtype=np.float64), smoothing).astype(counts.dtype)
    words[~vocabulary] = 1
    sizes = memberships.sum(axis=0, dtype=np.float64) + 1
    return Mixture(np.log(words, out=words), np.log(sizes / sizes.sum()).astype(counts.dtype))


def em(
    counts: sparse.csr_array,
    start: np.ndarray,
    allowed: np.ndarray,
    smoothing: float,
    weights: np.ndarray | None = None,
    hard: bool = False,
) -> Iterator[Round]:
    """Endless rounds, of which the first is plain naive Bayes on the memberships in `start`.

    `allowed` masks the components that each document may join, which is how labels stay fixed.
    With `hard`, a document joins only its likeliest one.
    """
    vocabulary = document_frequency(counts) > 0
    weights = np.ones(counts.shape[0], counts.dtype) if weights is None else weights.astype(counts.dtype)
    memberships = start
    while True:
        mixture = fit_mixture(counts, memberships * weights[:, None], smoothing, vocabulary)
        joint = mixture.joint(counts)
        possible = np.where(allowed, joint, -np.inf)
        evidence = possible.max(axis=1) if hard else log_sum_exp(possible)
        log_prior = smoothing * mixture.log_words.sum(dtype=np.float64) + mixture.log_priors.sum()
        yield Round(mixture, joint, float((weights * evidence).sum(dtype=np.float64) + log_prior))
        if hard:
            memberships = one_hot(possible.argmax(axis=1), possible.shape[1])
        else:
            possible -= evidence[:, None]
            memberships = np.exp(possible, out=np.zeros_like(possible), where=possible > LOG_NEGLIGIBLE)
