"""Each method for few labels, held to another implementation or to data whose structure is known."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.naive_bayes import MultinomialNB
from sklearn.preprocessing import normalize

from morelike import EM, MEM, CoTraining, NaiveBayes, PartitionedEM, WeightedEM
from morelike.errors import InvalidInput
from tests.library.word_counts import draw_counts, few_labels

TRUTH = np.arange(450) % 3
COUNTS = draw_counts(TRUTH, own=0.2)
LABELS = few_labels(TRUTH, 6)


@pytest.fixture(scope="module")
def crossed():
    """Counts, labels and the truth, where the plainest split is by a theme that both classes share."""
    topics = np.arange(800) % 4
    themes, truth = topics // 2, topics % 2
    counts = draw_counts(topics, own=0.25) + draw_counts(8 + themes, seed=1, own=0.9)
    return counts, few_labels(truth, 40), truth


def reference_bayes(X, memberships):
    """scikit-learn's naive Bayes on soft labels: each document once in each class, weighted."""
    sizes, classes = memberships.sum(axis=0) + 1, memberships.shape[1]
    bayes = MultinomialNB(alpha=0.3, class_prior=sizes / sizes.sum())
    rows = sparse.vstack([X] * classes)
    return bayes.fit(rows, np.repeat(np.arange(classes), X.shape[0]), sample_weight=memberships.T.ravel())


def test_naive_bayes_agrees_with_scikit_learn():
    model = NaiveBayes(smoothing=1, scale_length=False).fit(COUNTS, LABELS)
    assert_allclose(model.predict_proba(COUNTS), MultinomialNB().fit(COUNTS[:6], TRUTH[:6]).predict_proba(COUNTS))


def test_scaling_gives_every_document_the_mean_length():
    uneven = COUNTS * (1 + TRUTH[:, None])
    even = normalize(uneven, "l1") * uneven.sum(axis=1).mean()
    expected = EM(scale_length=False).fit(even, LABELS).predict_proba(even)
    assert_allclose(EM().fit(uneven, LABELS).predict_proba(uneven), expected, atol=1e-6)


@pytest.mark.parametrize("weight", [0, 0.2, 1])
def test_em_rounds_agree_with_scikit_learn(weight):
    memberships = given = (LABELS[:, None] == np.arange(3)).astype(float)
    for _ in range(3):
        reference = reference_bayes(COUNTS, memberships)
        memberships = np.where(LABELS[:, None] == -1, weight * reference.predict_proba(COUNTS), given)
    model = WeightedEM(unlabeled_weight=weight, max_rounds=3).fit(COUNTS, LABELS)
    assert_allclose(model.predict_proba(COUNTS), reference.predict_proba(COUNTS), atol=1e-6)


@pytest.mark.parametrize("model", [EM(), WeightedEM(unlabeled_weight=0.1), MEM(components=2)], ids=repr)
@pytest.mark.parametrize("seed", range(5))
def test_the_objective_never_falls(model, seed):
    gains = np.diff(model.fit(draw_counts(TRUTH, seed, own=0.1), LABELS).objectives_)
    assert len(gains) > 1
    assert gains.min() > -1e-6


@pytest.mark.parametrize("estimator", [EM, WeightedEM, MEM, PartitionedEM, CoTraining])
def test_the_unlabeled_help_where_each_class_is_one_topic(estimator):
    baseline = NaiveBayes().fit(COUNTS, LABELS).score(COUNTS, TRUTH)
    assert estimator().fit(COUNTS, LABELS).score(COUNTS, TRUTH) > baseline + 0.1


def test_the_variants_mend_em_where_a_class_is_two_topics(crossed):
    X, y, truth = crossed
    bayes, plain = (model.fit(X, y).score(X, truth) for model in (NaiveBayes(), EM()))
    weighted, mixed, partitioned = (model.fit(X, y) for model in (WeightedEM(), MEM(), PartitionedEM()))
    assert plain < bayes - 0.1
    assert weighted.unlabeled_weight_ < 1
    assert weighted.score(X, truth) > bayes - 0.03
    assert min(mixed.components_) > 1
    assert mixed.score(X, truth) > bayes
    assert partitioned.partitions_ > 1
    assert partitioned.score(X, truth) > bayes


@pytest.mark.parametrize("model", [MEM(components=1), PartitionedEM(max_depth=0), WeightedEM(unlabeled_weight=1)])
def test_the_simplest_form_of_each_variant_is_plain_em(model, crossed):
    X, y, _ = crossed
    assert_allclose(model.fit(X, y).predict_proba(X), EM().fit(X, y).predict_proba(X), atol=1e-9)


def test_a_class_has_no_more_components_than_labels():
    assert MEM(components=[5, 1, 2]).fit(COUNTS, LABELS).components_ == [2, 1, 2]
    with pytest.raises(InvalidInput, match="each of the 3 classes"):
        MEM(components=[2, 2]).fit(COUNTS, LABELS)


@pytest.mark.parametrize(("selection", "gained"), [("confidence", [0, 1, 0]), ("agreement", [0, 1, -1])])
def test_co_training_by_hand(selection, gained):
    # Words 0 and 2 speak for class 0. In the last document, the first view says 0 and the second 1.
    X = [[9, 0, 9, 0], [0, 9, 0, 9], [5, 0, 4, 1], [1, 4, 0, 5], [5, 0, 2, 3]]
    model = CoTraining([[0, 1], [2, 3]], selection=selection, max_rounds=1).fit(X, [0, 1, -1, -1, -1])
    assert model.transduction_.tolist() == [0, 1, *gained]


def test_co_training_multiplies_the_views_probabilities():
    views = [np.arange(0, 200, 2), np.arange(1, 200, 2)]
    model = CoTraining(views, scale_length=False, max_rounds=5).fit(COUNTS, LABELS)
    known, classes = model.transduction_ != -1, model.transduction_[model.transduction_ != -1]
    assert known.sum() == 6 + 5 * 2 * 3 * 2  # rounds, views, classes, and two documents for each
    bayes = MultinomialNB(class_prior=(np.bincount(classes) + 1) / (len(classes) + 3))
    first, second = (bayes.fit(COUNTS[known][:, view], classes).predict_proba(COUNTS[:, view]) for view in views)
    assert_allclose(model.predict_proba(COUNTS), normalize(first * second, "l1"), atol=1e-9)


def test_co_training_splits_a_single_view():
    first, second = CoTraining().fit(COUNTS, LABELS).views_
    assert len(first) == len(second)
    assert_array_equal(np.union1d(first, second), np.arange(200))


@pytest.mark.parametrize(("views", "cause"), [([[0], []], "no words"), ([], "no words"), ([[0], [200]], "0 to 199")])
def test_co_training_refuses_bad_views(views, cause):
    with pytest.raises(InvalidInput, match=cause):
        CoTraining(views).fit(COUNTS, LABELS)
