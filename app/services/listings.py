"""Which of a model's results a request asks for, and what the model says of each."""

from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from app.services import filters, store
from app.services.filters import Filter
from app.services.items import Explain
from app.services.snapshots import Snapshot
from app.services.values import Json, Name, Strict
from morelike.errors import InvalidInput
from morelike.ranking import Ranking
from morelike.results import verdicts_at

Judged = Literal["exclude", "include", "only"]


class CutOptions(Strict):
    recall: float | None = Field(
        None, gt=0, lt=1, description="Move the cut to reach this recall, with 90% confidence."
    )
    threshold: float | None = Field(None, ge=-1e30, le=1e30, description="Move the cut to this score.")
    explain: bool = Field(False, description="Add the terms that raised each score, and the nearest examples.")

    def cut(self, snapshot: Snapshot) -> float:
        if self.threshold is not None and (self.recall is not None or snapshot.model.classes):
            raise InvalidInput("invalid_request", "`threshold` goes neither with `recall` nor with a model of classes.")
        # Scores are single precision: a score that was shown must not fall below itself as a threshold.
        return float(np.float32(snapshot.cut(self.recall) if self.threshold is None else self.threshold))

    def explainer(self, snapshot: Snapshot) -> Explain | None:
        return partial(snapshot.model.explain, snapshot.space) if self.explain else None


class Selector(Filter, CutOptions):
    relevant: bool | None = Field(None, description="Only the results above the cut, or only those below it.")
    judged: Judged | None = Field(None, description="What to do with the documents that you have marked.")
    label: str | None = Field(None, max_length=1000, description="For a model of classes: only this class.")
    collection: list[Name] = Field([], max_length=100, description="Only these collections of the corpus.")


@dataclass(frozen=True)
class Listing:
    ranking: Ranking
    positions: np.ndarray  # in the ranking, in the order to show


def select(snapshot: Snapshot, wanted: Selector, judged: Judged, cut: float) -> Listing:
    def make() -> Listing:
        ranking = _filtered(snapshot, wanted)
        return Listing(ranking, np.flatnonzero(_chosen(snapshot, ranking, wanted, judged, cut)))

    side = None if wanted.relevant is None else (wanted.relevant, cut)
    key = ("listing", wanted.identity, tuple(wanted.collection), wanted.label, judged, side)
    return snapshot.derived.get(key, None, make)


def verdicts(
    snapshot: Snapshot, ranking: Ranking, positions: np.ndarray, cut: float, first_rank: int
) -> dict[int, Json]:
    """By key. The user's mark overrules the model."""
    keys = ranking.keys[positions].tolist()
    said = dict(zip(keys, opinions(snapshot, ranking, positions, cut), strict=True))
    marks = snapshot.verdicts
    for rank, (key, verdict) in enumerate(said.items(), first_rank):
        verdict["rank"] = rank
        verdict["judged"] = mark = marks.get(key)
        if mark is not None:
            verdict["relevant"] = mark
            if "probability" in verdict:
                verdict["probability"] = float(mark)
    return said


def opinions(snapshot: Snapshot, ranking: Ranking, positions: np.ndarray, cut: float) -> list[Json]:
    said = verdicts_at(ranking, positions, cut, snapshot.model.classes)
    if snapshot.findings:
        probabilities = snapshot.findings.probability(ranking.scores[positions])
        for verdict, probability in zip(said, probabilities.tolist(), strict=True):
            verdict["probability"] = probability
    return said


def _filtered(snapshot: Snapshot, wanted: Selector) -> Ranking:
    ranking, searched = snapshot.ranking, snapshot.corpus.collections
    if unknown := set(wanted.collection).difference(snapshot.spec.corpus):
        message = f"{min(unknown)!r} is not in this model's corpus, which is: {', '.join(snapshot.spec.corpus)}."
        raise InvalidInput("not_in_corpus", message)
    if wanted.collection:
        searched = [collection for collection in searched if collection.name in wanted.collection]
        keys = np.concatenate([ranking.keys, ranking.copy_keys])
        ranking = ranking.only(keys[np.isin(store.collection_of(keys), [collection.key for collection in searched])])
    return ranking if wanted.passes_all else ranking.only(filters.matching(snapshot.backend, searched, wanted))


def _chosen(snapshot: Snapshot, ranking: Ranking, wanted: Selector, judged: Judged, cut: float) -> np.ndarray:
    classes, marks = snapshot.model.classes, snapshot.verdicts
    if classes and wanted.relevant is not None:
        raise InvalidInput("invalid_request", "A model of classes has no cut. Filter by `label` instead.")
    if wanted.label is not None and wanted.label not in (classes or ()):
        choices = f"Its classes are: {', '.join(classes)}." if classes else "It has no classes."
        raise InvalidInput("unknown_label", f"This model has no class {wanted.label!r}. {choices}")
    marked = np.isin(ranking.keys, list(marks))
    chosen = {"exclude": ~marked, "include": np.ones_like(marked), "only": marked}[judged]
    if classes and wanted.label is not None:
        chosen = chosen & (ranking.labels == classes.index(wanted.label))
    if wanted.relevant is not None:
        relevant = ranking.scores >= cut
        relevant[marked] = [marks[key] for key in ranking.keys[marked].tolist()]
        chosen = chosen & (relevant == wanted.relevant)
    return chosen
