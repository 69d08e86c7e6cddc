"""Latent semantic analysis: a few dense dimensions in which documents on one subject lie close together."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from morelike.arrays import largest, spread, unit_rows, unit_sparse_rows

MOST_DOCUMENTS = 20_000
MOST_TERMS = 50_000
MOST_DIMENSIONS = 144
POWER_ITERATIONS = 2


@dataclass(frozen=True)
class Topics:
    columns: np.ndarray  # the terms that it reads
    basis: np.ndarray  # a row for each of them

    def project(self, terms: sparse.csr_array) -> np.ndarray:
        return unit_rows(terms[:, self.columns] @ self.basis)


def learn_topics(terms: sparse.csr_array) -> Topics:
    """Randomised SVD (Halko, Martinsson and Tropp 2011) of a sample of the rows."""
    terms = terms[spread(terms.shape[0], MOST_DOCUMENTS)]
    frequencies = np.bincount(terms.indices, minlength=terms.shape[1])
    columns = np.flatnonzero(frequencies >= 2)
    columns = np.sort(columns[largest(frequencies[columns], MOST_TERMS)]).astype(np.int32)
    matrix = unit_sparse_rows(terms[:, columns])
    dimensions = min(MOST_DIMENSIONS, round(matrix.shape[0] ** 0.55))
    sketch = np.random.default_rng(0).standard_normal((matrix.shape[0], dimensions), np.float32)
    for _ in range(POWER_ITERATIONS):
        sketch = _orthonormal(matrix @ (matrix.T @ sketch))
    return Topics(columns, _orthonormal(matrix.T @ sketch))


def _orthonormal(vectors: np.ndarray) -> np.ndarray:
    """The left singular vectors, strongest first, without those that only rounding made."""
    energies, directions = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    real = np.flatnonzero(energies > 1e-6 * energies.max(initial=0))[::-1]
    rotated: np.ndarray = vectors @ (directions[:, real] / np.sqrt(energies[real])).astype(np.float32)
    return rotated
