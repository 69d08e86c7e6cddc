"""What a user should know before trusting a model: its warnings, and the examples that look misfiled."""

import numpy as np

from morelike.estimates import FEWEST_EXAMPLES, Estimates
from morelike.features.table_space import TableSpace
from morelike.features.text import TextSpace
from morelike.lesson import Lesson
from morelike.ranking import Ranking

SHORT_TEXT_TERMS = 22
MOST_MISFILED = 20


def about_input(lesson: Lesson, ranking: Ranking) -> list[str]:
    space, warnings = lesson.index.space, []
    if isinstance(space, TableSpace) and space.columns.ignored:
        warnings.append(
            f"These columns were ignored, as identifiers or as constant: {', '.join(space.columns.ignored)}."
        )
    is_short = np.median(np.diff(lesson.index.segments[0].terms.indptr)) < SHORT_TEXT_TERMS
    if isinstance(space, TextSpace) and is_short and not space.embedding:
        warnings.append(
            "Most documents are very short. The option `embedding` of the method `auto` (such as "
            "Xenova/all-MiniLM-L6-v2, with morelike[semantic] installed) usually ranks such texts better."
        )
    if len(ranking) > 1 and ranking.scores[0] == ranking.scores[-1]:
        warnings.append("All documents score the same: the examples have nothing in common with any of them.")
    return warnings


def about_estimates(estimates: Estimates, foreign: bool, kept: int) -> list[str]:
    warnings = []
    if foreign:
        warnings.append(
            "The examples seem to come from another source than the corpus, so they cannot tell the recall or how "
            "many documents are relevant. An audit can."
        )
    elif estimates.recall is None:
        warnings.append(f"It takes {FEWEST_EXAMPLES} examples to estimate the recall or how many are relevant.")
    if not kept:
        warnings.append("No document is above the cut. The ranking may still be good: read it from the top.")
    return [*warnings, "Examples alone cannot tell the precision. An audit can."]


def misfiled(keys: np.ndarray, held_out: np.ndarray, scores: np.ndarray) -> list[int]:
    """Examples that the others do not vouch for: held out, they score like an ordinary document of the corpus."""
    checked = np.flatnonzero(np.isfinite(held_out))
    if len(checked) < FEWEST_EXAMPLES:
        return []
    ordinary, typical = np.median(scores), np.median(held_out[checked])
    worst = checked[np.argsort(held_out[checked])][:MOST_MISFILED]
    return [int(key) for key in keys[worst[held_out[worst] < min(typical, ordinary + 0.1 * (typical - ordinary))]]]
