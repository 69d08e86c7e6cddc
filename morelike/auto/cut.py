"""Where the relevant documents end."""

import numpy as np

from morelike.estimates import count_at_least


def choose_cut(held_out: np.ndarray, scores: np.ndarray) -> float:
    if not len(held_out):
        return float(np.quantile(scores, 0.95))
    criterion = count_at_least(held_out, held_out) ** 2 / (1 + count_at_least(scores, held_out))
    return float(held_out[criterion.argmax()])
