"""A trained model: it scores, cuts and explains."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from morelike.document import Document
from morelike.duplicates import Fingerprints, match
from morelike.errors import InvalidInput
from morelike.estimates import Estimates, Interval, cut_for_recall, recall_at
from morelike.features.text import TextSpace
from morelike.index import Index, Rows, Space, works_of
from morelike.lesson import Scorer
from morelike.ranking import Ranking, rank, unsorted
from morelike.reasons import Reasons, Term, give_reasons

__all__ = ["Model", "Reasons"]


@dataclass(frozen=True)
class Model:
    method: str
    options: dict[str, Any]
    scorer: Scorer
    examples: Rows  # those that reasons may point to
    known: Fingerprints  # the documents that the user brought, which are never recommended
    counts: dict[str, int]
    top_terms: list[Term]
    muted: np.ndarray  # the columns that reasons leave out
    misfiled: list[int]
    warnings: list[str]
    example_scores: np.ndarray  # held out
    threshold: float = 0.0
    estimates: Estimates | None = None
    foreign: bool = False
    classes: list[str] | None = None
    example_classes: np.ndarray | None = None

    def cut(self, recall: float | None = None) -> float:
        """The lowest relevant score: by default, or to reach `recall` with 90% confidence."""
        if recall is None:
            return self.threshold
        if self.classes is not None:
            raise InvalidInput("no_cut", "A model of classes has no cut, so `recall` does not apply to it.")
        if self.foreign:
            raise InvalidInput(
                "foreign_examples",
                "The examples come from another source than the corpus, so they cannot vouch for a recall. "
                "Judge an audit, or use examples from the corpus itself.",
            )
        return cut_for_recall(self.example_scores, recall)

    def expected_recall(self, cut: float) -> Interval | None:
        return None if self.foreign or self.classes is not None else recall_at(self.example_scores, cut)

    def predict(self, space: Space, documents: Sequence[Document]) -> Ranking:
        """In the order given, under their positions."""
        rows = space.embed_list(documents)
        return unsorted(rows.keys, self.scorer.scores(space, rows))

    def explain(self, space: Space, documents: Sequence[Document]) -> list[Reasons]:
        rows = space.embed_list(documents)
        closeness = space.closeness(rows, self.examples)
        if self.example_classes is not None:
            closeness *= self.scorer.scores(space, rows).argmax(axis=1)[:, None] == self.example_classes
        contributions = self.scorer.contributions(space, rows)
        return give_reasons(space, documents, contributions, self.muted, closeness, self.examples)

    def admit(self, ranking: Ranking, index: Index, arrivals: Rows) -> Ranking:
        """`ranking` with documents that `index` does not hold yet."""
        works = works_of(index.space, arrivals.prints)
        unknown = ~np.isin(works, works[match(self.known, arrivals.prints)[1]])
        scores = self.scorer.scores(index.space, arrivals)
        # Rows of a table are never folded.
        new, old = match(arrivals.prints, index.prints) if isinstance(index.space, TextSpace) else np.zeros((2, 0), int)
        newcomers = rank(arrivals.keys[unknown], scores[unknown], works[unknown])
        return ranking.joined(newcomers, (arrivals.keys[new], index.keys[old]))
