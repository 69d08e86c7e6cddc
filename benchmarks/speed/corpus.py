"""Made documents of abstract length: real sentences on one subject, recombined, and a few coined words."""

import hashlib
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import orjson
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from benchmarks.tasks import Doc, load, shuffled
from morelike.files import replace_file

SOURCES = ("icml", "aaai", "ijcai", "kdd", "20news")
SUBJECTS = 200
CLUSTERING_ROUNDS = 4
FEWEST_SOURCES = 40  # Fewer would give documents so alike that they pass for copies.
SENTENCES = range(6, 11)
COINED_WORDS = 3
BLOCK = 1_000
FEWEST_DOCUMENTS = 300
LIKED_SUBJECT = "subject-0"
SYLLABLES = dict(zip(b"0123456789abcdef", (first + second for first in "kmrv" for second in "aiou"), strict=True))
QUOTED_LINE = re.compile(r"^[ \t]*[>|:].*$", re.MULTILINE)
SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z])")


@dataclass(frozen=True)
class Subject:
    titles: list[list[str]]  # as words
    sentences: list[str]


@dataclass(frozen=True)
class Corpora:
    """Files that are made when first asked for, and kept in a temporary folder."""

    data: Path
    scale: float = 1

    def scaled(self, size: int) -> int:
        return max(FEWEST_DOCUMENTS, round(size * self.scale))

    def pile(self, size: int) -> Path:
        """Documents on all the subjects, with the ids `pile-0` and up."""
        return self._file("pile", size, SUBJECTS)

    def liked(self) -> Path:
        """Documents on the first subject."""
        return self._file("liked", 20, 1)

    def labeled(self) -> Path:
        return self._file("labeled", 100, 5)

    def table(self, name: str, size: int, shift: float = 0) -> Path:
        """Rows of twelve random numbers around `shift`."""
        path = self._folder / f"{name}-{size}.csv"
        numbers = np.random.default_rng(size).normal(shift, size=(size, 12))
        np.savetxt(path, numbers, "%.4f", ",", header=",".join("abcdefghijkl"), comments="")
        return path

    def _file(self, name: str, size: int, subject_count: int) -> Path:
        path = self._folder / f"{name}-{size}.jsonl"
        if not path.exists():
            documents = _documents(name, size, self._subjects[:subject_count])
            replace_file(path, (orjson.dumps(each, option=orjson.OPT_APPEND_NEWLINE) for each in documents))
        return path

    @cached_property
    def _folder(self) -> Path:
        origin = hashlib.sha256(Path(__file__).read_bytes() + bytes(self.data.resolve())).hexdigest()
        folder = Path(tempfile.gettempdir()) / f"morelike-corpora-{origin[:12]}"
        folder.mkdir(exist_ok=True)
        return folder

    @cached_property
    def _subjects(self) -> list[Subject]:
        """The sources, grouped by k-means on cosines. Large, tight groups come first."""
        sources = shuffled([row for name in SOURCES for row in load(self.data / f"{name}.jsonl.gz")], 0)
        openings = [f"{row['title']} {row['text'][:400]}" for row in sources]
        terms = TfidfVectorizer(min_df=5, stop_words="english").fit_transform(openings)
        centres = terms[:SUBJECTS].toarray()
        for _ in range(CLUSTERING_ROUNDS):
            cosines = terms @ centres.T
            nearest = cosines.argmax(axis=1)
            centres = normalize((terms.T @ (nearest[:, None] == np.arange(SUBJECTS))).T)
        clearest = np.argsort(-np.bincount(nearest, cosines.max(axis=1) ** 3), kind="stable")
        groups = ([sources[row] for row in np.flatnonzero(nearest == centre)] for centre in clearest)
        return [_subject(group) for group in groups if len(group) >= FEWEST_SOURCES]


def _subject(sources: list[Doc]) -> Subject:
    texts = (" ".join(QUOTED_LINE.sub("", row["text"]).split()) for row in sources)
    sentences = [sentence for text in texts for sentence in SENTENCE_END.split(text) if 40 <= len(sentence) <= 400]
    return Subject([row["title"].split() for row in sources], list(dict.fromkeys(sentences)))


@lru_cache(2**16)
def _coined(rank: int) -> str:
    return f" {rank:03x} ".translate(SYLLABLES)


def _documents(name: str, size: int, subjects: list[Subject]) -> Iterator[Doc]:
    """A smaller file is the start of a larger one of the same name."""
    random = np.random.default_rng(list(name.encode()))
    subject_key = "label" if name == "labeled" else "subject"
    titles, sentences = np.array([[len(each.titles), len(each.sentences)] for each in subjects]).T
    for start in range(0, size, BLOCK):
        chosen = random.choice(len(subjects), BLOCK, p=titles / titles.sum())
        draws = (
            chosen,
            random.integers(titles[chosen, None], size=(BLOCK, 2)),
            random.integers(sentences[chosen, None], size=(BLOCK, max(SENTENCES))),
            random.choice(SENTENCES, BLOCK),
            random.zipf(1.2, (BLOCK, COINED_WORDS)),  # It has no last rank, so new words never stop coming.
        )
        rows = zip(range(start, size), *(draw.tolist() for draw in draws), strict=False)
        for number, place, (first, second), picks, length, ranks in rows:
            subject = subjects[place]
            parts = [subject.sentences[pick] for pick in picks[:length]]
            for at, rank in enumerate(ranks):
                parts[at] = parts[at].replace(" ", _coined(rank), 1)
            title = " ".join(subject.titles[first][:4] + subject.titles[second][-4:])
            document = {"id": f"{name}-{number}", "title": title, "text": " ".join(parts), "year": 2000 + number % 25}
            document[subject_key] = f"subject-{place}"
            yield document
