"""From an index and the user's examples to a model and its ranking. Every front door comes through here."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from morelike import advice
from morelike.arrays import spread, stack, take
from morelike.auto.cut import choose_cut
from morelike.auto.fitting import fit_auto
from morelike.auto.source import judge_source
from morelike.document import Keyed
from morelike.duplicates import match
from morelike.errors import InvalidInput, LimitExceeded
from morelike.estimates import Estimates, recall_at, relevant_bound
from morelike.index import Index, Rows, works_of
from morelike.lesson import Fit, Lesson
from morelike.methods import Method, method_for
from morelike.model import Model
from morelike.progress import Progress, silent
from morelike.ranking import Ranking, rank
from morelike.reasons import commonplace_terms, top_terms

MOST_CLASSES = 500
EXAMPLES_NAMED = 50  # the top terms are read from this many


@dataclass(frozen=True)
class Evidence:
    """What the user has told us. `marks` are verdicts on documents of the corpus, by key."""

    positives: Keyed = field(default_factory=dict)
    negatives: Keyed = field(default_factory=dict)
    labeled: Keyed = field(default_factory=dict)
    marks: Mapping[int, bool] = field(default_factory=dict)


def train(
    index: Index,
    evidence: Evidence,
    method: str = "auto",
    options: Mapping[str, Any] | None = None,
    progress: Progress = silent,
) -> tuple[Model, Ranking]:
    """Marked documents stay in the ranking. Copies of all other evidence leave it."""
    chosen = method_for(method, "labeled" if evidence.labeled else "positives")
    options = chosen.check(options or {})
    _check(evidence)
    progress("training", 0)
    space, given = index.space, evidence.labeled or evidence.positives
    all_examples = space.embed(given)
    negatives = space.embed(evidence.negatives) if evidence.negatives else index.no_rows
    known = stack([all_examples.prints, negatives.prints])
    listed = index.present & ~index.copies_of(known)
    if not listed.any():
        raise InvalidInput("empty_corpus", "The corpus has no documents but the examples. Import more into it.")

    # A copy of an example would vouch for it when it is held out.
    examples = take(all_examples, np.unique(works_of(space, all_examples.prints)))
    liked, disliked, judged = _marked(index, evidence.marks, listed)
    unlabeled = np.flatnonzero(listed & ~judged if (listed & ~judged).any() else listed)
    documents = [given[key] for key in examples.keys.tolist()]
    withdrawn = len(np.unique(match(examples.prints, index.prints)[0]))
    unwanted = stack([negatives, disliked])
    lesson = Lesson(index, unlabeled, examples, documents, liked, unwanted, withdrawn, options, progress)
    classes, codes = _classes(evidence.labeled, examples)
    fit = _fit(lesson, chosen, codes)

    progress("scoring", 0)
    scores = index.apply(partial(fit.scorer.scores, space))
    ranking = rank(index.keys[listed], scores[listed], index.works[listed])
    named = take(examples, spread(len(examples), EXAMPLES_NAMED))
    groups = [examples] if codes is None else [take(examples, np.flatnonzero(codes == code)) for code in set(codes)]
    muted, named_documents = commonplace_terms(space, groups), [given[key] for key in named.keys.tolist()]
    model = Model(
        method,
        options,
        fit.scorer,
        stack([examples, liked]),
        known,
        counts={
            "labeled" if classes else "positives": len(examples),
            "negatives": len(negatives),
            "marks": len(liked) + len(disliked),
            "corpus": int(listed.sum()),
            "examples_in_corpus": int((index.present & ~listed).sum()),
            "folded": len(ranking.copy_keys),
        },
        top_terms=top_terms(space, named_documents, fit.scorer.contributions(space, named), muted),
        muted=muted,
        misfiled=advice.misfiled(examples.keys, fit.held_out, ranking.scores),
        warnings=advice.about_input(lesson, ranking) + fit.warnings,
        example_scores=fit.held_out[np.isfinite(fit.held_out)].astype(np.float32),
        classes=classes,
        example_classes=codes,
    )
    return model if classes else _with_cut(model, lesson, fit, ranking, scores[unlabeled]), ranking


def _check(evidence: Evidence) -> None:
    if not evidence.positives and not evidence.labeled:
        raise InvalidInput("no_positives", "There are no examples to learn from. Give at least one document you like.")
    if evidence.labeled and (evidence.positives or evidence.negatives or evidence.marks):
        raise InvalidInput("mixed_evidence", "Labeled documents cannot be mixed with positives, negatives or marks.")


def _marked(index: Index, marks: Mapping[int, bool], listed: np.ndarray) -> tuple[Rows, Rows, np.ndarray]:
    """The rows marked relevant, those marked not, and which rows are either or a copy of one."""
    positions = index.positions(np.fromiter(marks, np.int64, len(marks)))
    verdicts = np.fromiter(marks.values(), bool, len(marks))
    live = (positions >= 0) & listed[positions]
    liked, disliked = (index.rows(np.sort(positions[live & side])) for side in (verdicts, ~verdicts))
    return liked, disliked, np.isin(index.works, index.works[positions[live]])


def _classes(labeled: Keyed, examples: Rows) -> tuple[list[str] | None, np.ndarray | None]:
    if not labeled:
        return None, None
    if missing := [document.id for document in labeled.values() if not document.label]:
        raise InvalidInput(
            "missing_label",
            f"{len(missing)} of the labeled documents have no label, such as {missing[0]!r:.80}. "
            "Give each a `label`, or name the label column when importing.",
        )
    classes, codes = np.unique([labeled[key].label for key in examples.keys.tolist()], return_inverse=True)
    if len(classes) < 2:
        raise InvalidInput("one_class", "All the labeled documents have one label. Give them as positives instead.")
    if len(classes) > MOST_CLASSES:
        message = (
            f"There are {len(classes):,} different labels, and {MOST_CLASSES} is the most. Is it the right column?"
        )
        raise LimitExceeded("too_many_classes", message)
    return classes.tolist(), codes


def _fit(lesson: Lesson, method: Method, codes: np.ndarray | None) -> Fit:
    if method.estimator is None:
        return fit_auto(lesson, codes)
    from morelike.classic import fit_classic  # scikit-learn takes longer to import than `auto` takes to run

    fit = fit_classic(lesson, method, codes)
    return fit if codes is not None else replace(fit, foreign=judge_source(lesson) != "same")


def _with_cut(model: Model, lesson: Lesson, fit: Fit, ranking: Ranking, unlabeled: np.ndarray) -> Model:
    held_out = model.example_scores
    cut = choose_cut(held_out, unlabeled, lesson.withdrawn) if fit.threshold is None else fit.threshold
    cut = float(np.float32(cut))
    estimates = Estimates(None, None, None, "examples")
    if not fit.foreign:
        estimates = Estimates(recall_at(held_out, cut), None, relevant_bound(held_out, ranking.scores), "examples")
    warnings = model.warnings + advice.about_estimates(estimates, fit.foreign, int((ranking.scores >= cut).sum()))
    return replace(model, threshold=cut, estimates=estimates, foreign=fit.foreign, warnings=warnings)
