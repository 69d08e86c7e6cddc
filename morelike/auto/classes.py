"""`auto` for classes of text: label the surest documents, learn from them, and repeat with more."""

import numpy as np

from morelike.arrays import spread
from morelike.auto.blend import Blend
from morelike.auto.ground import Ground, Opinion, mixed
from morelike.lesson import Lesson

ROUNDS = 6
WORD_ROUNDS = 2  # the last ones. An SVM on words is slow, and early on it would memorise the mistakes
SAMPLE = 4_000
LABELED_SHARE = 0.4
MEMORY = 0.8
SHARPNESS = 2
F0,F1,WG,WN,NBS,CW,CT,PC,BAL,KP,WG0,WT=.15,.7,2,3,.05,8,3,8,.46,6,.35,.5


def fit_classes(lesson: Lesson, classes: np.ndarray) -> Blend:
    ground = Ground(lesson)
    labels = np.eye(classes.max() + 1, dtype=np.float32)[classes]
    labeled, count = ground.taught, labels.shape[1]
    per_class = len(labels) / count

    def svms(rows: np.ndarray, targets: np.ndarray, weights: np.ndarray, cost: float, words: bool) -> list[Opinion]:
        up, down = (side * weights[:, None] for side in (targets, 1 - targets))
        up, down = (side * (cost * per_class**0.8 / side.sum(axis=0)) for side in (up, down))
        down *= min(count - 1, 3)
        opinions = [ground.svm("topics", rows, CT * up, CT * down)]
        return [*opinions, ground.svm("terms", rows, CW * up, CW * down)] if words else opinions

    own = [(0.5, opinion) for opinion in svms(labeled, labels, np.ones(len(labels), np.float32), 1, words=True)]
    mix = [
        *own,
        (WG0, ground.neighbours(mixed(own), pull=0.8, rounds=6)),
        (WN/2 / per_class**0.5, ground.nearness(labeled, labels / labels.sum(axis=0), pull=0.9, rounds=12)),
    ]
    blends = []
    for done in range(ROUNDS + 1):
        lesson.progress("training", done / (ROUNDS + 1))
        scale, bias, chances = _calibrate(ground, mixed(mix), labels)
        blends.append(ground.blend([(scale * share, opinion) for share, opinion in mix], slice(None), bias))
        if done == ROUNDS:
            break
        sure = _surest(ground, chances, F0 + (F1-F0) * done / (ROUNDS - 1), lesson.seed + done)
        rows = np.append(labeled, sure)
        each = [LABELED_SHARE / len(labeled), (1 - LABELED_SHARE) / len(sure)]
        weights = np.repeat(each, [len(labeled), len(sure)]).astype(np.float32)
        fitted = svms(rows, chances[rows], weights, PC, words=done >= ROUNDS - WORD_ROUNDS)
        own = [*((0.5 / len(fitted), opinion) for opinion in fitted), (0.5, _naive_bayes(ground, chances))]
        chances = _calibrate(ground, mixed(own), labels)[2]
        mix = [*own, (WG * _agreement(ground, chances) ** KP, ground.neighbours(chances, pull=0.8, rounds=6))]
    return _average(blends, MEMORY ** np.arange(len(blends))[::-1])


def _calibrate(ground: Ground, scores: np.ndarray, labels: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """A scale and biases that turn scores into each class's chance, and those chances.

    The biases pull the classes' shares of the corpus toward their shares of the labels: firmly where the labels look
    like a random sample, and gently where the user has labeled the same number of each.
    """
    scale = SHARPNESS / max(float((scores - scores.mean(axis=1, keepdims=True)).std()), 1e-6)
    odds = np.exp(scale * (scores - scores.max(axis=1, keepdims=True)))
    counts, bias = labels.sum(axis=0), np.zeros(labels.shape[1], np.float32)
    slack = BAL if counts.max() < 1.5 * counts.min() else 0.05
    corpus = odds[: ground.size]
    for _ in range(12):
        shares = np.exp(bias) * ((1 / (corpus @ np.exp(bias))) @ corpus) / ground.size
        bias += (np.log(counts / counts.sum() / np.maximum(shares, 1e-6)) - slack * bias)/(1+slack/2)
    odds *= np.exp(bias)
    chances = odds / odds.sum(axis=1, keepdims=True)
    chances[ground.taught] = labels
    return scale, bias, chances


def _surest(ground: Ground, chances: np.ndarray, share: float, seed: int) -> np.ndarray:
    """A sample of the surest documents of each class."""
    unlabeled = chances[ground.unlabeled]
    order = np.argsort(-unlabeled.max(axis=1), kind="stable")
    winners = unlabeled.argmax(axis=1)[order]
    members = (order[winners == winner] for winner in np.unique(winners))
    sure = np.concatenate([rows[: int(np.ceil(share * len(rows)))] for rows in members])
    return np.asarray(ground.unlabeled[sure[spread(len(sure), SAMPLE, seed)]])


def _naive_bayes(ground: Ground, chances: np.ndarray) -> Opinion:
    weights = chances.copy()
    weights[ground.taught] *= 4
    totals = ground.terms.T @ weights + NBS
    log_words = np.log(totals / totals.sum(axis=0))
    return ground.opinion("terms", log_words - log_words.mean(axis=1, keepdims=True))


def _agreement(ground: Ground, chances: np.ndarray) -> float:
    """Cohen's kappa between documents and their neighbours: high for subjects, lower for genres."""
    winners, links = chances[: ground.size].argmax(axis=1), ground.links[: ground.size]
    same = links.data @ (winners[links.indices] == np.repeat(winners, np.diff(links.indptr))) / ground.size
    by_chance = np.square(np.bincount(winners) / ground.size).sum()
    return float(max(0, same - by_chance) / max(1 - by_chance, 1e-6))


def _average(blends: list[Blend], weights: np.ndarray) -> Blend:
    parts = zip(*((b.term_weights, b.topic_weights, b.link_weights, b.bias) for b in blends), strict=True)
    return Blend(blends[0].columns, *(np.average(part, axis=0, weights=weights).astype(np.float32) for part in parts))
