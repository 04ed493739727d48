import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from mlcore.errors import ModelError
from mlcore.evaluation import studies
from mlcore.evaluation.scoring import Result
from mlcore.evaluation.studies import corruptions
from mlcore.inference.heat_maps import explain
from mlcore.inference.model_folder import read_model_folder
from mlcore.inference.predictions import Prediction
from mlcore.samples import Sample
from mlcore.training.recipe import Recipe
from mlcore.training.run import train
from tests.fixtures.shapes import ANGLES, draw_shape, shape_samples


def result(label, chance_of_a, organ=""):
    sample = replace(Sample.from_bytes(b"", label), organ=organ)
    return Result(sample, Prediction({"a": chance_of_a, "b": 1 - chance_of_a}))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("studies") / "model"
    train(shape_samples(ANGLES), folder, Recipe("silhouette-svm", "paper", kind="orientation"))
    return read_model_folder(folder)


def test_accuracy_by_organ():
    rows = studies.by_organ([result("a", 0.9, "Leaf"), result("a", 0.2, "leaf"), result("b", 0.1)])
    assert [(row["organ"], row["photos"], row["accuracy"]) for row in rows] == [("", 1, 1), ("leaf", 2, 0.5)]
    assert studies.by_organ([result("a", 0.9)]) == []


def test_precision_and_recall_worked_by_hand():
    # Ranked for a: right, wrong, right. Its precisions at the two hits are 1 and 2/3.
    found = studies.precision_recall([result("a", 0.9), result("b", 0.6), result("a", 0.3)])
    first, second = found["curves"]
    assert first["points"] == [[0, 1], [0.5, 1], [0.5, 0.5], [1, 0.6667]]
    assert [first["average_precision"], second["average_precision"]] == pytest.approx([5 / 6, 1 / 2])
    assert found["mean_average_precision"] == pytest.approx(2 / 3)


def test_a_study_scores_only_unseen_photos_and_finds_the_weakness(model):
    found = studies.study(model, shape_samples(ANGLES))
    assert json.loads(json.dumps(found)) == found
    curves = {each["change"]: {row["level"]: row for row in each["levels"]} for each in found["robustness"]}
    assert list(curves) == ["noise", "blur", "tilt", "size"]
    assert {row["photos"] for curve in curves.values() for row in curve.values()} == {found["photos"]} == {12}
    assert curves["size"][100]["accuracy"] == 1
    assert curves["size"][25]["accuracy"] < 0.7


def test_a_tilt_never_reaches_the_next_labels_sector(model):
    angles = {"up": 0, "right": 45, "down": 90, "left": 135}
    narrow = replace(model, card=model.card.model_copy(update={"angles": angles}))
    tilt = studies.measure_robustness(narrow, shape_samples(ANGLES)[:1])[2]
    assert [row["level"] for row in tilt["levels"]] == [0, 10, 20]


@pytest.mark.parametrize("size", [(1, 1), (2, 300), (80, 60)])
@pytest.mark.parametrize("change", corruptions.CHANGES, ids=lambda change: change.name)
def test_a_change_keeps_the_photos_shape(change, size):
    assert change.apply(Image.new("RGB", size), change.levels[-1], np.random.default_rng(0)).size == size


def test_noise_and_shrinking_are_as_strong_as_they_say():
    draw = np.random.default_rng(0)
    noisy = np.asarray(corruptions.salt_and_pepper(Image.new("RGB", (200, 200), "grey"), 10, draw))
    assert [(noisy == 0).mean(), (noisy == 255).mean()] == pytest.approx([0.05, 0.05], abs=0.005)
    disc = draw_shape("disc", 0, side=200)
    whole, half = (
        (np.asarray(each)[..., 1] < 115).sum() for each in (disc, corruptions.shrink(disc, 50, draw))
    )
    assert half / whole == pytest.approx(0.25, abs=0.01)


def test_explaining_an_unknown_label_is_refused(model):
    with pytest.raises(ModelError, match="does not know"):
        explain(model, draw_shape("up", 0), "sideways")
