import numpy as np
from PIL import Image

from mlcore.datasets.background_bias import predictable_labels
from mlcore.images.fingerprints import fingerprint


def photo(backdrop, subject):
    image = Image.new("RGB", (64, 64), tuple(backdrop))
    image.paste(subject, (14, 14, 50, 50))
    return fingerprint(image)


def test_only_a_label_with_a_backdrop_of_its_own_is_found():
    backdrops = np.random.default_rng(0).integers(40, 140, (93, 3))
    labels = ["red", "green", "blue"] * 30 + ["white"] * 3
    prints = [
        photo(backdrop + 110 * (label == "blue"), label)
        for label, backdrop in zip(labels, backdrops, strict=True)
    ]
    [found] = predictable_labels(labels, prints)
    assert found.label == "blue" and found.auc > 0.95
    assert [labels[index] for index in found.examples] == ["blue"] * 30


def test_one_backdrop_for_all_gives_nothing_away():
    labels = ["red", "green"] * 30
    assert predictable_labels(labels, [photo((255, 255, 255), label) for label in labels]) == []


def test_too_little_to_judge_by():
    prints = [photo((0, 0, 0), "red")] * 24
    assert predictable_labels([], []) == predictable_labels(["a"] * 24, prints) == []
    assert predictable_labels(["a", "b"] * 12, prints, groups=["one plant"] * 24) == []
