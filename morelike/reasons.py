"""Why a document scored as it did: the terms that raised it, and the examples nearest to it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from morelike.arrays import largest
from morelike.document import Document
from morelike.index import Rows, Space

TERMS_SHOWN = 8
EXAMPLES_SHOWN = 3
TOP_TERMS = 20


@dataclass(frozen=True)
class Term:
    term: str
    weight: float


@dataclass(frozen=True)
class Neighbour:
    key: int
    similarity: float


@dataclass(frozen=True)
class Reasons:
    terms: list[Term]
    examples: list[Neighbour]


def give_reasons(
    space: Space,
    documents: Sequence[Document],
    contributions: sparse.csr_array,
    closeness: np.ndarray,
    examples: Rows,
) -> list[Reasons]:
    return [
        Reasons(
            _strongest(_named(space, document, contributions, row), TERMS_SHOWN),
            [
                Neighbour(int(examples.keys[example]), float(closeness[row, example]))
                for example in largest(closeness[row], EXAMPLES_SHOWN)
                if closeness[row, example] > 0
            ],
        )
        for row, document in enumerate(documents)
    ]


def top_terms(space: Space, documents: Sequence[Document], contributions: sparse.csr_array) -> list[Term]:
    """The terms that add most to the average document's score."""
    totals: Counter[str] = Counter()
    for row, document in enumerate(documents):
        totals.update(_named(space, document, contributions, row))
    return _strongest({name: total / len(documents) for name, total in totals.items()}, TOP_TERMS)


def _named(space: Space, document: Document, contributions: sparse.csr_array, row: int) -> dict[str, float]:
    """Features that go by one name, such as the categories of a column, count together."""
    names = space.name_features(document)
    entries = slice(*contributions.indptr[row : row + 2])
    named: dict[str, float] = {}
    for column, weight in zip(
        contributions.indices[entries].tolist(), contributions.data[entries].tolist(), strict=True
    ):
        named[names[column]] = named.get(names[column], 0) + weight
    return named


def _strongest(weights: dict[str, float], count: int) -> list[Term]:
    ordered = sorted(weights, key=lambda name: -weights[name])[:count]
    return [Term(name, weights[name]) for name in ordered if weights[name] > 0]
