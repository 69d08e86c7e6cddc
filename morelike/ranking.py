"""Scored documents, best first, with the copies of a work folded into one entry."""

from dataclasses import dataclass, field
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike

no_keys = partial(np.zeros, 0, np.int64)


@dataclass(frozen=True)
class Ranking:
    keys: np.ndarray
    scores: np.ndarray
    probabilities: np.ndarray | None = None  # of each class, for a model of classes
    copy_keys: np.ndarray = field(default_factory=no_keys)
    twin_keys: np.ndarray = field(default_factory=no_keys)  # the entry that each copy is folded into; ascending

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def labels(self) -> np.ndarray | None:
        return None if self.probabilities is None else self.probabilities.argmax(axis=1)

    def copies(self, keys: ArrayLike) -> dict[int, list[int]]:
        """The keys folded into each of `keys`."""
        keys = np.asarray(keys, np.int64)
        starts, ends = np.searchsorted(self.twin_keys, [keys, keys + 1]).tolist()
        return {
            key: self.copy_keys[start:end].tolist() if start < end else []
            for key, start, end in zip(keys.tolist(), starts, ends, strict=True)
        }

    def standing_for(self, keys: ArrayLike) -> np.ndarray:
        """The key of the entry under which each of `keys` appears."""
        return _translate(np.asarray(keys, np.int64), self.copy_keys, self.twin_keys)

    def only(self, keys: ArrayLike) -> "Ranking":
        return self._keep(np.isin(self.keys, keys), np.isin(self.copy_keys, keys))

    def without(self, keys: ArrayLike) -> "Ranking":
        return self._keep(~np.isin(self.keys, keys), ~np.isin(self.copy_keys, keys))

    def _keep(self, entries: np.ndarray, copies: np.ndarray) -> "Ranking":
        """Where an entry goes and a copy of it stays, the copy takes its place."""
        copy_keys, twin_keys = self.copy_keys[copies], self.twin_keys[copies]
        orphans = np.flatnonzero(np.isin(twin_keys, self.keys[~entries]))
        gone, firsts = np.unique(twin_keys[orphans], return_index=True)
        heirs = copy_keys[orphans[firsts]]
        keys, twin_keys = _translate(self.keys, gone, heirs), _translate(twin_keys, gone, heirs)
        return _assemble(keys, self.scores, self.probabilities, entries | (keys != self.keys), copy_keys, twin_keys)

    def joined(self, other: "Ranking", same_work: tuple[np.ndarray, np.ndarray]) -> "Ranking":
        """Both as one. `same_work` pairs keys of `other` with keys of this ranking, which keep their entries."""
        theirs, ours = other.standing_for(same_work[0]), self.standing_for(same_work[1])
        listed = np.isin(ours, self.keys) & np.isin(theirs, other.keys)
        theirs, firsts = np.unique(theirs[listed], return_index=True)
        ours = ours[listed][firsts]
        keys, scores = np.append(self.keys, other.keys), np.append(self.scores, other.scores)
        probabilities = None
        if self.probabilities is not None and other.probabilities is not None:
            probabilities = np.vstack([self.probabilities, other.probabilities])
        order = np.argsort(-scores, kind="stable")
        copy_keys = np.concatenate([self.copy_keys, theirs, other.copy_keys])
        twin_keys = np.concatenate([self.twin_keys, ours, _translate(other.twin_keys, theirs, ours)])
        return _assemble(keys, scores, probabilities, order[~np.isin(keys[order], theirs)], copy_keys, twin_keys)


def unsorted(keys: np.ndarray, scores: np.ndarray) -> Ranking:
    """From a scorer's output: a score a document, or a log-probability for each class."""
    if scores.ndim == 1:
        return Ranking(keys, scores.astype(np.float32))
    probabilities = np.exp(scores).astype(np.float32)
    return Ranking(keys, probabilities.max(axis=1), probabilities)


def rank(keys: np.ndarray, scores: np.ndarray, works: np.ndarray) -> Ranking:
    """Sort, and fold the documents that have the same number in `works` into the best of them."""
    scored = unsorted(keys, scores)
    order = np.argsort(-scored.scores, kind="stable")
    best = np.full(works.max(initial=0) + 1, len(order))
    np.minimum.at(best, works[order], np.arange(len(order)))
    twins = order[best[works[order]]]
    folded = twins != order
    return _assemble(
        keys, scored.scores, scored.probabilities, order[~folded], keys[order[folded]], keys[twins[folded]]
    )


def _assemble(
    keys: np.ndarray,
    scores: np.ndarray,
    probabilities: np.ndarray | None,
    entries: np.ndarray,
    copy_keys: np.ndarray,
    twin_keys: np.ndarray,
) -> Ranking:
    copies = np.argsort(twin_keys, kind="stable")
    copies = copies[copy_keys[copies] != twin_keys[copies]]
    chosen = None if probabilities is None else probabilities[entries]
    return Ranking(keys[entries], scores[entries], chosen, copy_keys[copies], twin_keys[copies])


def _translate(keys: np.ndarray, old: np.ndarray, new: np.ndarray) -> np.ndarray:
    order, translated, affected = np.argsort(old), keys.copy(), np.isin(keys, old)
    translated[affected] = new[order[np.searchsorted(old, keys[affected], sorter=order)]]
    return translated
