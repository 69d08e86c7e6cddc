"""What a result says of its document, in the same words through every front door."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from morelike.ranking import Ranking


def verdicts_at(
    ranking: Ranking, positions: np.ndarray | slice, cut: float, classes: Sequence[str] | None
) -> list[dict[str, Any]]:
    """Each score, with its side of the cut or with its class."""
    scores = ranking.scores[positions].tolist()
    if not classes or ranking.probabilities is None:
        return [{"score": score, "relevant": score >= cut} for score in scores]
    rows = ranking.probabilities[positions]
    shares = [dict(zip(classes, row, strict=True)) for row in rows.tolist()]
    best = [classes[code] for code in rows.argmax(axis=1).tolist()]
    return [
        {"score": score, "label": label, "probability": share[label], "probabilities": share}
        for score, label, share in zip(scores, best, shares, strict=True)
    ]
