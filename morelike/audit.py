"""Measure a ranking by a stratified random sample that the user judges.

The intervals come from the sampling alone: a poor model makes them wide, and not wrong. Three things keep it so.
Documents that the user chose to judge are counted, never extrapolated from. The strata stay as they were drawn.
And a judged document is placed by its blind score, from a model that was not trained on its verdict.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from morelike.errors import InvalidInput
from morelike.estimates import Estimates, Interval
from morelike.ranking import Ranking

Marks = Mapping[int, bool]

MIN_JUDGED = 20
# The sample counts as far as this share of it is judged: beyond that the user picks, and chance does not.
MIN_COMPLETENESS = 0.9
# Strata end at these multiples of the number of documents above the cut.
STRATUM_ENDS = (0.5, 1, 2, 4)
FOLDS = 3
DRAWS = 4000
# A little under 5% on each side, because blind scores come from models that knew less than the final one.
TAIL = 0.04
STRATUM_RATES = (2, 2, 2, 1.5, 1)
KEPT_SHARE = 0.25
PSEUDO = 0.5


@dataclass(frozen=True)
class Audit:
    """The documents that were unjudged at the draw, in a random order of which every start is a stratified sample."""

    keys: np.ndarray
    strata: np.ndarray
    size: int
    seed: int
    blind_keys: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))
    blind_scores: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))

    @property
    def sample(self) -> np.ndarray:
        return self.keys[: self.size]

    def pending(self, ranking: Ranking, marks: Marks) -> np.ndarray:
        """The keys still to judge, in the order in which to show them."""
        return self.sample[np.isin(self.sample, ranking.keys[np.isnan(_verdicts(ranking, marks))])]

    def retrained(self, ranking: Ranking, marks: Marks, rerank: Callable[[Marks], Ranking]) -> "Audit":
        """This audit, fit for a ranking that was trained on `marks`. `rerank` trains the same way on other marks."""
        unjudged = np.isnan(_verdicts(ranking, marks))
        judged = self.keys[np.isin(self.keys, ranking.keys[~unjudged])]
        scores = ranking.scores[_positions(judged, ranking.keys)]
        marked = np.fromiter(marks, np.int64)
        listed = ranking.standing_for(marked)
        for fold in range(min(FOLDS, len(judged)) if unjudged.any() else 0):
            withheld = judged[fold::FOLDS]
            blind = rerank({key: marks[key] for key in marked[~np.isin(listed, withheld)].tolist()})
            theirs = blind.scores[np.isin(blind.keys, ranking.keys[unjudged])]
            found = blind.scores[_positions(blind.standing_for(withheld), blind.keys)]
            scores[fold::FOLDS] = _rescale(found, theirs[::-1], ranking.scores[unjudged][::-1])
        return replace(self, blind_keys=judged, blind_scores=scores)

    def findings(self, ranking: Ranking, marks: Marks) -> "Findings | None":
        """What the sample says about the ranking, or None while too little of it is judged."""
        verdicts = _verdicts(ranking, marks)
        rows = _positions(self.keys, ranking.keys)
        drawn = rows[: self.size][rows[: self.size] >= 0]
        judged = ~np.isnan(verdicts[drawn])
        complete = np.flatnonzero(judged & (judged.cumsum() >= MIN_COMPLETENESS * np.arange(1, len(drawn) + 1)))
        reach = complete.max(initial=-1) + 1
        sample = drawn[:reach][judged[:reach]]
        if len(sample) < MIN_JUDGED and np.isnan(verdicts).any():
            return None

        strata = np.full(len(verdicts), -1)
        strata[rows[rows >= 0]] = self.strata[rows >= 0]
        sizes = np.bincount(strata[strata >= 0], minlength=len(STRATUM_ENDS) + 1)
        taken = np.bincount(strata[sample], minlength=len(sizes))
        weights = np.where(strata >= 0, ((sizes - taken) / np.maximum(taken, 1))[strata], np.nan)

        blind = ranking.scores.copy()
        known = _positions(self.blind_keys, ranking.keys)
        blind[known[known >= 0]] = self.blind_scores[known >= 0]
        calibration = _calibrate(blind[strata >= 0], blind[sample], verdicts[sample])
        return Findings(ranking.scores, blind, verdicts, weights, sample, *calibration)


def draw_audit(
    ranking: Ranking, cut: float, marks: Marks, size: int = 100, seed: int = 0, earlier: Audit | None = None
) -> Audit:
    """Ask for `size` more judgements. An earlier audit is enlarged if nothing else was judged or added since."""
    unjudged = np.isnan(_verdicts(ranking, marks))
    keys = ranking.keys[unjudged]
    if size < MIN_JUDGED:
        raise InvalidInput("audit_too_small", f"An audit takes at least {MIN_JUDGED} judgements.")
    if not len(keys):
        raise InvalidInput("nothing_to_audit", "Every document has been judged already.")
    if earlier and np.isin(keys, earlier.keys).all():
        waiting = np.flatnonzero(np.isin(earlier.keys, keys))
        if np.isin(earlier.keys[earlier.size :], ranking.keys[~unjudged]).sum() == 0:
            return replace(earlier, size=int(waiting[:size][-1]) + 1)

    # Where the cut keeps next to nothing, relevant documents are still likeliest near the top.
    top = max(int((ranking.scores[unjudged] >= cut).sum()), min(size, len(keys)) // 2, 2)
    strata = np.multiply(STRATUM_ENDS, top).searchsorted(np.arange(len(keys)), "right")
    # The number of marks joins the seed, so that a later audit does not repeat this one's luck.
    random = np.random.default_rng([seed, len(marks)])
    turns = np.empty(len(keys))
    for stratum, rate in enumerate(_sampling_rates(np.bincount(strata))):
        rows = np.flatnonzero(strata == stratum)
        turns[rows] = (random.permutation(len(rows)) + random.random(len(rows))) / (rate * len(rows))
    order = turns.argsort()
    return Audit(keys[order], strata[order].astype(np.int8), min(size, len(keys)), seed)


def _sampling_rates(sizes: np.ndarray) -> np.ndarray:
    """Each stratum's chance of being drawn, up to a factor."""
    rates = np.array(STRATUM_RATES[: len(sizes)], float)
    expected = rates * sizes
    rates[:2] *= max(1, KEPT_SHARE / (1 - KEPT_SHARE) * expected[2:].sum() / expected[:2].sum())
    return rates


@dataclass(frozen=True)
class Findings:
    """An audit's evidence, with one entry for each of the ranking's documents."""

    scores: np.ndarray
    blind_scores: np.ndarray
    verdicts: np.ndarray  # 1, 0, or NaN when unjudged
    weights: np.ndarray  # unsampled documents for each sampled one in the stratum; NaN when outside the audit
    sample: np.ndarray  # positions
    knot_scores: np.ndarray
    knot_probabilities: np.ndarray

    @property
    def judged(self) -> int:
        return len(self.sample)

    @property
    def unaudited(self) -> int:
        """Unjudged documents that had no chance to be drawn. They widen every interval."""
        return int((np.isnan(self.weights) & np.isnan(self.verdicts)).sum())

    def probability(self, scores: np.ndarray) -> np.ndarray:
        """The chance that an unjudged document with each score is relevant."""
        return np.asarray(np.interp(scores, self.knot_scores, self.knot_probabilities))

    def estimates(self, cut: float) -> Estimates:
        kept, relevant = self.scores >= cut, self.verdicts == 1
        above = self._unread(cut, kept=True) + (relevant & kept).sum()
        below = self._unread(cut, kept=False) + (relevant & ~kept).sum()
        # Recall is lowest when the fewest are above the cut and the most below it.
        total = above + below[::-1]
        recall = np.divide(above, total, out=np.ones_like(above) * [[0], [0], [1]], where=total > 0)
        count = _interval(above + below)
        return Estimates(
            recall=_interval(recall) if count.value else None,
            precision=_interval(above / kept.sum()) if kept.any() else None,
            relevant_count=count,
            basis="audit",
        )

    def unread(self, cut: float) -> Interval:
        """How many relevant documents nobody has judged yet, on both sides of the cut."""
        return _interval(self._unread(cut, kept=True) + self._unread(cut, kept=False))

    def _unread(self, cut: float, kept: bool) -> np.ndarray:
        """Relevant unjudged documents on one side of the cut: rows of low draws, the estimate, and high draws."""
        random = np.random.default_rng(int(kept))
        side, unjudged = (self.blind_scores >= cut) == kept, np.isnan(self.verdicts)
        unread = unjudged & ((self.scores >= cut) == kept)
        audited = ~np.isnan(self.weights)
        unsampled = side & audited
        unsampled[self.sample] = False
        counts = np.zeros((3, DRAWS))
        if (unread & audited).any():
            sample = self.sample[side[self.sample]]
            shares = _shares(self.verdicts[sample], self.weights[sample], self.weights[unsampled].mean(), random)
            found_since = np.nansum(self.verdicts[unsampled])
            counts += np.clip(shares * unsampled.sum() - found_since, 0, (unread & audited).sum())
        if (arrivals := unread & ~audited).any():
            # Nothing was sampled here, so the calibration is given the weight of a single judgement.
            share = self.probability(self.scores[arrivals]).mean()
            draws = random.beta(share, 1 - share, DRAWS)
            counts += arrivals.sum() * np.array([draws, np.full(DRAWS, share), draws])
        return np.array([np.floor(counts[0]), counts[1], np.ceil(counts[2])])


def _shares(verdicts: np.ndarray, weights: np.ndarray, typical: float, random: np.random.Generator) -> np.ndarray:
    """The relevant share of what was not sampled, by a Bayesian bootstrap: low draws, the estimate, high draws.

    The low draws add half a typical miss to the sample and the high ones half a hit, as Jeffreys's interval does.
    Without that, a sample with no hits would claim that nothing is left.
    """

    def stood_for(weights: np.ndarray, amount: float = 1) -> np.ndarray:
        # Mean w and variance w(w + 1), which is the finite population correction.
        each, times = np.unique(weights, return_counts=True)
        return np.asarray(random.gamma(amount * times * each / (each + 1), each + 1, (DRAWS, len(each))).sum(axis=1))

    if not weights.any():
        return np.tile([[0], [0.5], [1]], DRAWS)
    hits, misses = stood_for(weights[verdicts == 1]), stood_for(weights[verdicts == 0])
    doubt = stood_for(np.array([typical]), PSEUDO) + 1e-9
    estimate = np.full(DRAWS, np.average(verdicts, weights=weights))
    return np.array([hits / (hits + misses + doubt), estimate, (hits + doubt) / (hits + misses + doubt)])


def _interval(draws: np.ndarray) -> Interval:
    value = float(draws[1, 0])
    low, high = float(np.quantile(draws[0], TAIL)), float(np.quantile(draws[2], 1 - TAIL))
    return Interval(value, min(low, value), max(high, value))


def _calibrate(population: np.ndarray, scores: np.ndarray, verdicts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Scores and their probabilities: a rising logistic curve in the log-odds of the rank, whatever the scores' scale."""
    knots, first = np.unique(
        np.quantile(population, expit(np.linspace(-14, 14, 281)), method="nearest"), return_index=True
    )
    ordered = np.sort(population)
    heights = logit((ordered.searchsorted(knots, "left") + ordered.searchsorted(knots, "right")) / (2 * len(ordered)))
    at = np.interp(scores, knots, heights)

    def loss(line: np.ndarray) -> float:
        margins = line[0] + line[1] * at
        # A weak prior keeps the curve finite when the verdicts all agree or separate perfectly.
        return float((np.logaddexp(0, margins) - verdicts * margins).sum() + line[0] ** 2 / 50 + (line[1] - 1) ** 2 / 2)

    intercept, slope = minimize(loss, [0, 1], bounds=[(None, None), (0, None)]).x
    return knots, expit(intercept + slope * heights).clip(1e-4, 0.999)


def _rescale(scores: np.ndarray, theirs: np.ndarray, ours: np.ndarray) -> np.ndarray:
    """Another model's scores on our scale, from both models' sorted scores for the same documents."""
    beyond = scores - scores.clip(theirs[0], theirs[-1])
    return np.asarray(np.interp(scores, theirs, ours) + beyond)


def _verdicts(ranking: Ranking, marks: Marks) -> np.ndarray:
    verdicts = np.full(len(ranking), np.nan)
    rows = _positions(ranking.standing_for(np.fromiter(marks, np.int64)), ranking.keys)
    verdicts[rows[rows >= 0]] = np.fromiter(marks.values(), bool)[rows >= 0]
    return verdicts


def _positions(keys: np.ndarray, among: np.ndarray) -> np.ndarray:
    """Where each key is, or -1."""
    if not len(among):
        return np.full(len(keys), -1)
    order = among.argsort()
    found = order[among.searchsorted(keys, sorter=order).clip(max=len(among) - 1)]
    return np.where(among[found] == keys, found, -1)
