"""From the request to results, through the same library calls as the service."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from app.cli.find_inputs import Input, gather_evidence, passing, read_inputs
from app.cli.find_request import Request
from morelike.document import Document, Keyed
from morelike.features.space import Space
from morelike.formats.entry import Entry
from morelike.index import Recipe, build_index, in_batches
from morelike.methods import method_for
from morelike.model import Model
from morelike.progress import Progress
from morelike.ranking import Ranking
from morelike.results import verdicts_at
from morelike.training import train

BATCH_SIZE = 500


@dataclass(frozen=True)
class Found:
    request: Request
    inputs: dict[Path, Input]
    examples: Keyed
    corpus: list[Document]  # a document's key is its position here
    origins: list[str]  # and here
    space: Space
    model: Model
    ranking: Ranking
    cut: float

    @property
    def above_cut(self) -> int:
        return int((self.ranking.scores >= self.cut).sum())

    @property
    def wanted(self) -> int:
        """How many results were asked for."""
        return min(
            self.request.top or len(self.ranking), self.above_cut if self.request.relevant else len(self.ranking)
        )

    def entries(self, count: int, explain: bool) -> Iterator[Entry]:
        entries = islice(self._entries(), count)
        return self._explained(entries) if explain else entries

    def _entries(self) -> Iterator[Entry]:
        keys, copies = self.ranking.keys.tolist(), self.ranking.copies(self.ranking.twin_keys)
        for rank, (key, verdict) in enumerate(zip(keys, self._verdicts(), strict=True), 1):
            folded = [{"collection": self.origins[copy], "id": self.corpus[copy].id} for copy in copies.get(key, ())]
            yield Entry(
                self.corpus[key], {"collection": self.origins[key], "rank": rank, **verdict, "duplicates": folded}
            )

    def _verdicts(self) -> Iterator[dict[str, Any]]:
        for start in range(0, len(self.ranking), BATCH_SIZE):
            yield from verdicts_at(self.ranking, slice(start, start + BATCH_SIZE), self.cut, self.model.classes)

    def _explained(self, entries: Iterator[Entry]) -> Iterator[Entry]:
        while batch := list(islice(entries, BATCH_SIZE)):
            explained = self.model.explain(self.space, [entry.document for entry in batch])
            for entry, reasons in zip(batch, explained, strict=True):
                nearest = [
                    {"id": self.examples[near.key].id, "title": self.examples[near.key].title}
                    | {"similarity": near.similarity}
                    for near in reasons.examples
                ]
                entry.result["reasons"] = {"terms": list(map(asdict, reasons.terms)), "examples": nearest}
            yield from batch


def search(request: Request, progress: Progress) -> Found:
    method = method_for(request.method, "labeled" if request.classes else "positives")
    options = method.check(request.method_options())
    recipe = Recipe.of(request.kind, options)
    inputs = read_inputs(request, progress)
    evidence = gather_evidence(request, inputs)
    corpus: list[Document] = []
    origins: list[str] = []
    names = [path.name for path in request.searched]
    for path in request.searched:
        corpus += inputs[path].documents
        origins += [path.name if names.count(path.name) == 1 else str(path)] * len(inputs[path].documents)
    allowed = passing(corpus, request.where, "--where") if request.where else None
    index = build_index(recipe, in_batches(corpus), len(corpus), progress)
    model, ranking = train(index, evidence, request.method, options, progress)
    if allowed is not None:
        ranking = ranking.only(allowed)
    examples = evidence.labeled or evidence.positives
    return Found(request, inputs, examples, corpus, origins, index.space, model, ranking, model.cut(request.recall))
