import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import precision_recall_fscore_support

from mlcore.evaluation.metrics import score, wilson
from mlcore.inference.predictions import Prediction


def guess(label, confidence=0.9, doubt=None):
    return Prediction(dict.fromkeys("abc", (1 - confidence) / 2) | {label: confidence}, doubt)


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abc")), min_size=1))
def test_label_scores_match_scikit_learn(pairs):
    truths, guesses = zip(*pairs, strict=True)
    scores = score(truths, [guess(label) for label in guesses])
    expected = precision_recall_fscore_support(truths, guesses, labels=list(scores.by_label), zero_division=0)
    for ours, theirs in zip(scores.by_label.values(), zip(*expected, strict=True), strict=True):
        assert (ours.precision, ours.recall, ours.f1, ours.photos) == pytest.approx(theirs)
    assert sum(sum(row.values()) for row in scores.confusion.values()) == len(pairs)


def test_a_worked_case():
    predictions = [guess("a", 1.0), guess("a", 0.95), guess("a", 0.55, "low_confidence"), guess("b", 0.9)]
    scores = score("abab", predictions)
    assert (scores.accuracy, scores.sure_share) == (0.75, 0.75)
    assert scores.sure_accuracy == pytest.approx(2 / 3)
    assert scores.calibration_error == pytest.approx((0.85 + 0.45) / 4)
    assert scores.macro_f1 == pytest.approx((0.8 + 2 / 3) / 2)
    assert scores.confusion == {"a": {"a": 2}, "b": {"a": 1, "b": 1}}


@given(st.integers(0, 500), st.integers(0, 500))
def test_the_interval_matches_scipy(hits, misses):
    total = hits + misses
    expected = binomtest(hits, total).proportion_ci(method="wilson") if total else (0, 1)
    assert wilson(hits, total) == pytest.approx(tuple(expected))
