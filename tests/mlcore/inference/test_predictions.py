import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlcore.inference.predictions import Prediction, combine


def rust(chance, doubt=None, similar=()):
    return Prediction({"healthy": 1 - chance, "rust": chance}, doubt, similar)


photos = st.builds(rust, st.floats(0, 1), st.sampled_from([None, "low_confidence", "unfamiliar"]))


@given(st.lists(photos, min_size=1, max_size=5))
def test_any_sign_of_disease_rules_out_a_sure_healthy(predictions):
    answer = combine(predictions, {"healthy"})
    assert sum(answer.probabilities.values()) == pytest.approx(1)
    assert not answer.sure or any(each.sure and each.label == answer.label for each in predictions)
    if any(each.label == "rust" for each in predictions):
        assert not (answer.sure and answer.label == "healthy")


@given(photos)
def test_one_photo_keeps_its_answer(prediction):
    assert combine([prediction], {"healthy"}) == prediction


@pytest.mark.parametrize(
    ("predictions", "label", "doubt"),
    [
        ([rust(0.01), rust(0.02), rust(0.9)], "rust", "photos_disagree"),
        ([rust(0.01), rust(0.6, "low_confidence")], "healthy", "photos_disagree"),
        ([rust(0.01), rust(0.99, "unfamiliar")], "healthy", "photos_disagree"),
        ([rust(0.01), rust(0.2, "unfamiliar")], "healthy", None),
        ([rust(0.99), rust(0.4, "low_confidence")], "rust", None),
        ([rust(0.6, "low_confidence"), rust(0.01, "unfamiliar")], "rust", "low_confidence"),
    ],
)
def test_several_photos(predictions, label, doubt):
    answer = combine(predictions, {"healthy"})
    assert (answer.label, answer.doubt) == (label, doubt)


def test_similar_photos_are_taken_from_each_in_turn():
    answer = combine([rust(0.9, similar=("a", "b", "c")), rust(0.9, similar=("d", "a", "e"))])
    assert answer.similar == ("a", "d", "b")


@pytest.mark.parametrize("doubt", [None, "low_confidence", "unfamiliar"])
def test_a_photo_that_names_another_disease_is_a_disagreement(doubt):
    spotted = Prediction({"healthy": 0, "leaf_spot": 0.99, "rust": 0.01})
    rusty = Prediction({"healthy": 0, "leaf_spot": 0.02, "rust": 0.98}, doubt)
    assert combine([spotted, rusty], {"healthy"}).doubt == "photos_disagree"
