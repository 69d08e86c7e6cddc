"""Parameter searches run on a sample, so that they cost no more on a million documents than on thousands."""

import numpy as np

SEARCH_ROWS = 20_000


def search_rows(known: np.ndarray, random: np.random.RandomState) -> np.ndarray:
    """In order, up to `SEARCH_ROWS` of the rows in the mask and as many of the others."""
    samples = [random.permutation(np.flatnonzero(part))[:SEARCH_ROWS] for part in (known, ~known)]
    return np.sort(np.concatenate(samples))
