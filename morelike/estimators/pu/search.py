"""Choose a linear model's parameters on held-out examples, by climbing a grid instead of visiting all of it."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy import sparse

from morelike.estimators.pu.scoring import pu_score
from morelike.estimators.sampling import search_rows
from morelike.rules import LinearRule

HELD_OUT = 0.3
MOST_SPLITS = 3  # their held-out parts do not overlap
ENOUGH_POSITIVES = 100  # with fewer held out the criterion is noisy, so another split is added

Fit = Callable[..., LinearRule]


def search(
    fit: Fit, axes: Sequence[Sequence[float]], X: sparse.csr_array, positive: np.ndarray, random: np.random.RandomState
) -> list[float]:
    """The best values, one from each axis, for `fit(X, positive, *values)`.

    The first axis should be the one that matters most. With too few examples to hold out, the grid's middle is taken.
    """
    middle = tuple(len(axis) // 2 for axis in axes)
    parts = _splits(positive, random) if max(map(len, axes)) > 1 else []
    splits = [(X[rows], positive[rows], X[held], positive[held]) for rows, held in parts]

    def values_at(point: tuple[int, ...]) -> list[float]:
        return [axis[index] for axis, index in zip(axes, point, strict=True)]

    @cache
    def criterion(point: tuple[int, ...]) -> float:
        kept = [fit(rows, labels, *values_at(point)).scores(held) > 0 for rows, labels, held, _ in splits]
        return pu_score(np.concatenate([labels for *_, labels in splits]), np.concatenate(kept))

    if not splits:
        return values_at(middle)
    # A scan comes first, because a climb cannot leave the plateaus where everything or nothing is kept.
    best = max([middle, *((index, *middle[1:]) for index in range(0, len(axes[0]), 4))], key=criterion)
    for stride in (2, 1):
        while (step := max(_around(best, stride, axes), key=criterion)) != best:
            best = step
    return values_at(best)


def _around(point: tuple[int, ...], stride: int, axes: Sequence[Sequence[float]]) -> list[tuple[int, ...]]:
    """The point itself, first so that it wins ties, and its neighbours along each axis."""
    return [point] + [
        (*point[:n], index, *point[n + 1 :])
        for n, axis in enumerate(axes)
        for index in (point[n] - stride, point[n] + stride)
        if 0 <= index < len(axis)
    ]


def _splits(positive: np.ndarray, random: np.random.RandomState) -> list[tuple[np.ndarray, np.ndarray]]:
    """Stratified pairs of training and held-out rows."""
    rows = random.permutation(search_rows(positive, random))
    groups = [rows[positive[rows]], rows[~positive[rows]]]
    if min(map(len, groups)) < MOST_SPLITS:
        return []
    sizes = [max(1, int(HELD_OUT * len(group))) for group in groups]
    held_out = [
        np.concatenate([group[n * size : (n + 1) * size] for group, size in zip(groups, sizes, strict=True)])
        for n in range(min(MOST_SPLITS, -(-ENOUGH_POSITIVES // sizes[0])))
    ]
    return [(np.setdiff1d(rows, held), held) for held in held_out]
