"""The features and the printing that the experiments share."""

from collections.abc import Iterable, Sequence

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

COUNTS = CountVectorizer(min_df=2, stop_words="english", dtype=np.float32)
TFIDF = TfidfTransformer(sublinear_tf=True)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time."""
    print(_line(header), _line(["---"] * len(header)), sep="\n")
    for row in rows:
        print(_line(row), flush=True)
    print()


def _line(cells: Sequence[object]) -> str:
    return "| " + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells) + " |"
