"""Choose the rows and columns to learn from."""

import numpy as np
from scipy import sparse

# Parameter searches see a sample, so that they cost no more on a million documents than on thousands.
SEARCH_ROWS = 20_000


def search_rows(known: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """In order, up to `SEARCH_ROWS` of the rows in the mask and as many of the others."""
    samples = [random.permutation(np.flatnonzero(part))[:SEARCH_ROWS] for part in (known, ~known)]
    return np.sort(np.concatenate(samples))


def narrow(X: sparse.csr_array) -> tuple[np.ndarray, sparse.csr_array]:
    """The columns in use, and X without the others, which would otherwise take a share of the smoothing."""
    used = np.zeros(X.shape[1], bool)
    used[X.indices[X.data != 0]] = True
    columns = np.flatnonzero(used).astype(np.int32)
    return columns, X if used.all() else X[:, columns]
