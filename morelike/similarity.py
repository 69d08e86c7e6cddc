"""Documents like some others, at once and with no training."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from morelike.arrays import largest, stack
from morelike.auto.blend import Blend
from morelike.document import Document, Keyed
from morelike.errors import InvalidInput
from morelike.index import Index, Rows, Space
from morelike.lesson import Scorer
from morelike.ranking import Ranking, rank
from morelike.reasons import Reasons, give_reasons


@dataclass(frozen=True)
class Found:
    ranking: Ranking
    space: Space
    like: Rows
    scorer: Scorer

    def explain(self, documents: Sequence[Document]) -> list[Reasons]:
        rows = self.space.embed_list(documents)
        closeness = self.space.closeness(rows, self.like)
        return give_reasons(self.space, documents, self.scorer.contributions(self.space, rows), closeness, self.like)


def similar(
    index: Index, like: Keyed, unlike: Keyed | None = None, limit: int = 20, allowed: np.ndarray | None = None
) -> Found:
    if not like:
        raise InvalidInput("no_positives", "Give at least one document or text to compare with.")
    e, others = index.space.embed(like), index.space.embed(unlike or {})
    y = np.full(len(e), 1 / len(e), np.float32)
    scorer = Blend(np.arange(e.terms.shape[1]), (e.terms.T @ y)[:, None], (e.dense.T @ y)[:, None], np.zeros((e.links.shape[1], 1)), np.zeros(1))
    scores = index.apply(lambda rows: scorer.scores(index.space, rows))
    listed = index.present & ~index.copies_of(stack([e.prints, others.prints]))
    if allowed is not None:
        listed &= np.isin(index.keys, allowed)
    ranking = rank(index.keys[listed], scores[listed], index.works[listed])
    return Found(ranking.without(ranking.keys[limit:]), index.space, e, scorer)
