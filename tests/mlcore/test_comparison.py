import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from mlcore.comparison import Comparison, Pair, compare, mcnemar


def pairs(same=0, lost=0, gained=0, truth="rust", origin="imported"):
    answers = [(truth, truth)] * same + [(truth, "other")] * lost + [("other", truth)] * gained
    return [Pair(f"{origin}-{truth}-{n}", origin, truth, *pair) for n, pair in enumerate(answers)]


@given(st.integers(0, 3000), st.integers(1, 3000))
def test_mcnemar_is_the_binomial_tail(lost, gained):
    expected = binomtest(lost, lost + gained, alternative="greater").pvalue
    assert mcnemar(lost, gained) == pytest.approx(expected, rel=1e-6, abs=1e-200)


def test_mcnemar_by_hand():
    assert [mcnemar(0, 0), mcnemar(4, 0), mcnemar(5, 0), mcnemar(6, 1)] == [1, 1 / 16, 1 / 32, 8 / 128]


@pytest.mark.parametrize(
    "photos",
    [pairs(30), pairs(20, gained=10), pairs(99, lost=1), pairs(297, lost=3), pairs(30, lost=4, gained=4)],
)
def test_an_equal_candidate_passes(photos):
    assert compare(photos).reasons == []


@pytest.mark.parametrize(
    ("photos", "reason"),
    [
        ([], "too few photos to judge by: 0"),
        (pairs(19, gained=10), "too few photos to judge by: 29"),
        (pairs(98, lost=1), "1.01 points lower"),
        (pairs(50, lost=5) + pairs(50, gained=20, truth="blight"), "worse on rust photos"),
        (pairs(10, lost=5, origin="field") + pairs(50, gained=20), "worse on field photos"),
        (pairs(10, gained=20, origin="field") + pairs(50, lost=5), "worse on imported photos"),
    ],
)
def test_each_rule_holds_a_candidate_back_by_itself(photos, reason):
    (only,) = compare(photos).reasons
    assert reason in only


def test_field_and_imported_photos_are_scored_apart_and_losses_are_listed_first():
    comparison = compare(pairs(6, gained=2) + pairs(3, lost=1, origin="field"))
    accuracies = {name: (t.live_accuracy, t.candidate_accuracy) for name, t in comparison.by_origin.items()}
    assert accuracies == {"field": (1, 0.75), "imported": (0.75, 1)}
    assert [pair.origin for pair in comparison.differences] == ["field", "imported", "imported"]
    assert Comparison.model_validate(comparison.model_dump(mode="json")) == comparison
