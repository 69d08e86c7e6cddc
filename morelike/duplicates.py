"""Find the copies of a work: documents that share a key are candidates, and `_same_work` decides."""

import numpy as np

from morelike.arrays import take
from morelike.fingerprints import ARXIV, DOI, EXACT, PMID, TITLE, URL, Fingerprints, fingerprint, fingerprint_rows

__all__ = ["Fingerprints", "fingerprint", "fingerprint_rows", "group", "match"]

# Thousands of documents may be titled "Editorial". Each is compared with only so many that share its key.
NEIGHBOURS_COMPARED = 4
MATCHES_COMPARED = 64
PAIRS_AT_ONCE = 100_000
FULL_TEXT_WORDS = 20  # a shorter text is a note or a stub: it proves and disproves nothing
TELLING_TITLE_WORDS = 6


def group(prints: Fingerprints) -> np.ndarray:
    """For each row, the position of the first row of the same work."""
    candidates = [_sharing(keys, prints.text) for keys in prints.keys.T]
    left, right = _confirmed(prints, prints, *np.hstack(candidates))
    first = np.arange(len(prints))
    while (first[left] != first[right]).any():
        ends = first[left], first[right]
        np.minimum.at(first, np.maximum(*ends), np.minimum(*ends))
        while (first != first[first]).any():
            first = first[first]
    return first


def match(prints: Fingerprints, among: Fingerprints) -> tuple[np.ndarray, np.ndarray]:
    """The pairs that are the same work, as rows of `prints` and rows of `among`."""
    wanted, offered = prints.keys.ravel(), among.keys.ravel()
    asking = np.flatnonzero(wanted)
    # A sieve on 16 bits spares sorting the keys of a whole corpus for the sake of a few.
    sieve = np.zeros(2**16, bool)
    sieve[wanted[asking].astype(np.uint16)] = True
    passed = np.flatnonzero(sieve.take(offered.astype(np.uint16)))
    passed = passed[np.argsort(offered[passed])]
    starts, ends = (np.searchsorted(offered[passed], wanted[asking], side) for side in ("left", "right"))
    counts = np.minimum(ends - starts, MATCHES_COMPARED)
    found = passed[np.arange(counts.sum()) + np.repeat(starts + counts - counts.cumsum(), counts)]
    width = prints.keys.shape[1]
    return _confirmed(prints, among, np.repeat(asking, counts) // width, found // width)


def _sharing(keys: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """Pairs of rows with the same key, one pair a column. Among those, equal texts are neighbours."""
    rows = np.flatnonzero(keys)
    rows = rows[np.argsort(keys[rows])]
    repeats = np.flatnonzero(np.diff(keys[rows]) == 0)
    rows = rows[np.union1d(repeats, repeats + 1)]
    rows = rows[np.lexsort([rows, texts[rows], keys[rows]])]
    pairs = np.hstack([[rows[:-step], rows[step:]] for step in range(1, NEIGHBOURS_COMPARED + 1)])
    return pairs[:, keys[pairs[0]] == keys[pairs[1]]]


def _confirmed(
    ours: Fingerprints, theirs: Fingerprints, left: np.ndarray, right: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    left, right = np.divmod(np.unique(left * len(theirs) + right), max(len(theirs), 1))
    same = np.zeros(len(left), bool)
    for start in range(0, len(left), PAIRS_AT_ONCE):
        part = slice(start, start + PAIRS_AT_ONCE)
        same[part] = _same_work(take(ours, left[part]), take(theirs, right[part]))
    return left[same], right[same]


def _same_work(a: Fingerprints, b: Fingerprints) -> np.ndarray:
    """Row by row. Neither a title nor an identifier is enough alone: something else must agree, or be unknown."""
    known = (a.keys != 0) & (b.keys != 0)
    agree, differ = (known & (a.keys == b.keys)).T, (known & (a.keys != b.keys)).T
    shorter, longer = np.sort([a.text_length, b.text_length], axis=0)
    title_length = np.minimum(a.title_length, b.title_length)
    full = shorter >= FULL_TEXT_WORDS
    filled_bins = ((a.sketch | b.sketch) != 0).sum(axis=1)
    overlap = ((a.sketch == b.sketch) & (a.sketch != 0)).sum(axis=1) / np.maximum(filled_bins, 1)
    untitled = title_length == 0
    like_titles = (_jaccard(a.title_words, b.title_words) >= 0.6) & (a.title_numbers == b.title_numbers)
    same_author = (a.first_author & b.first_author) != 0
    years_apart = np.where((a.year > 0) & (b.year > 0), abs(a.year - b.year), 0)
    other_author = (a.first_author != 0) & (b.first_author != 0) & ~same_author
    other_record = differ[DOI] | differ[PMID] | differ[ARXIV]

    # Chapters share their book's DOI, and a bookmark's title is whatever its owner typed.
    is_page = (a.first_author | b.first_author | a.keys[:, DOI] | b.keys[:, DOI]) == 0
    by_identifier = agree[[DOI, PMID, ARXIV, URL]].any(axis=0) & (
        (agree[TITLE] & (~full | (overlap >= 0.2) | (title_length >= 4)) & ~(other_record & other_author))
        | (full & (overlap >= 0.5) & (like_titles | untitled | ~other_author))
        | (~full & ~other_record & (like_titles | untitled | (agree[URL] & is_page & (shorter == 0))))
    )

    # A reply repeats what it quotes, and a formulaic report repeats all but its numbers.
    same_text = (a.text == b.text) & (shorter > 0)
    comparable = full & ~(a.is_reply | b.is_reply)
    nearly_same = comparable & (a.text_numbers == b.text_numbers) & (shorter >= 0.7 * longer)
    by_text = (
        (same_text & ~differ[TITLE] & (full | ~(other_record | other_author | differ[URL])))
        | (same_text & full & like_titles)
        | (nearly_same & agree[TITLE] & (overlap >= 0.6))
        | (nearly_same & like_titles & (overlap >= 0.8) & ~other_author)
        | (nearly_same & untitled & (overlap >= 0.9) & (shorter >= 0.95 * longer))
        | (comparable & same_author & (years_apart <= 2) & like_titles & (overlap >= np.where(other_record, 0.7, 0.4)))
    )

    telling = (same_author & (title_length >= 4)) | ((title_length >= TELLING_TITLE_WORDS) & ~differ[URL])
    by_title = agree[TITLE] & (shorter == 0) & telling & ~(other_record | other_author) & (years_apart <= 1)
    same: np.ndarray = agree[EXACT] | by_identifier | by_text | by_title
    return same


def _jaccard(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    share: np.ndarray = np.bitwise_count(ours & theirs) / np.maximum(np.bitwise_count(ours | theirs), 1)
    return share
