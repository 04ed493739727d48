import numpy as np
import pytest

from mlcore.datasets.duplicates import near_duplicates
from mlcore.datasets.reading import open_dataset
from mlcore.synthetic import LABELS, draw_leaf, write_dataset


@pytest.mark.parametrize("label", LABELS)
def test_the_seed_fixes_the_scene_and_the_side_only_its_resolution(label):
    def pixels(seed, side):
        return np.asarray(draw_leaf(label, seed, side).resize((24, 24)), int)

    assert (pixels(1, 96) == pixels(1, 96)).all()
    assert np.abs(pixels(1, 96) - pixels(1, 192)).mean() < 4 < np.abs(pixels(1, 96) - pixels(2, 96)).mean()


def test_datasets_of_two_seeds_are_labelled_and_share_no_photo(tmp_path):
    write_dataset(write_dataset(tmp_path, 5, seed=0, side=48), 5, seed=1, side=48)
    with open_dataset(tmp_path) as dataset:
        assert sorted(sample.label for sample in dataset.samples) == sorted(LABELS * 10)
        assert near_duplicates(dataset.fingerprints) == []


def test_an_unknown_label_is_not_drawn_as_healthy():
    with pytest.raises(ValueError, match="powdery_mildew"):
        draw_leaf("blight", 0)
