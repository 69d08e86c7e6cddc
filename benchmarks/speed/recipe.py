"""arxiv-sanity-lite's recipe as a script: `python -m benchmarks.speed.recipe LIKED PILE OUTPUT`.

It is timed as a whole process, so it imports nothing that it does not need.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

SANITY = TfidfVectorizer(
    ngram_range=(1, 2), sublinear_tf=True, min_df=5, max_df=0.1, max_features=20_000,
    stop_words="english", strip_accents="unicode",
)  # fmt: skip
SANITY_SVM = LinearSVC(C=0.01, class_weight="balanced", max_iter=10_000, tol=1e-6, random_state=0)


def read(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def texts(documents: list[dict[str, Any]]) -> list[str]:
    return [f"{document['title']} {document['text']}" for document in documents]


def vectorise(documents: list[dict[str, Any]]) -> Any:
    return clone(SANITY).fit_transform(texts(documents))


def rank(matrix: Any, positive: np.ndarray) -> np.ndarray:
    """The other rows, best first."""
    order = np.argsort(-clone(SANITY_SVM).fit(matrix, positive).decision_function(matrix))
    return order[~positive[order]]


def search(liked: list[dict[str, Any]], pile: list[dict[str, Any]]) -> np.ndarray:
    return rank(vectorise(pile + liked), np.arange(len(pile) + len(liked)) >= len(pile))


def main(liked: Path, pile: Path, output: Path) -> None:
    documents = read(pile)
    with output.open("w", encoding="utf-8") as file:
        file.writelines(json.dumps(documents[row]) + "\n" for row in search(read(liked), documents))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
