import numpy as np
import pytest
from PIL import Image

from mlcore.errors import TrainingError
from mlcore.images.crops import posed, resize
from mlcore.images.exif import TRANSPOSITIONS
from mlcore.methods.orientation import label_angles, label_poses

NAMES = {"Up": 0, "tip_right": 90, "2_down": 180, "0_left": 270, "0": 0, "045": 45, "-90": 270, "rot-90": 90}
NAMES |= {"rot_-90": 270, "180°": 180, "90 ccw": 270, "right_90": 90, "upside_down": 180}


def test_names_give_angles():
    assert label_angles(list(NAMES), {}) == NAMES


def test_a_given_angle_wins():
    assert label_angles(["left", "askew"], {"left": 90, "askew": -30}) == {"left": 90, "askew": 330}


@pytest.mark.parametrize("name", ["garlic", "up_left", "class_2", "left_90", "10_to_20"])
def test_an_unclear_name_is_refused(name):
    with pytest.raises(TrainingError, match=name):
        label_angles([name], {})


@pytest.mark.parametrize(
    ("angles", "count"), [((0, 90, 180, 270), 8), ((0, 180), 4), ((0, 90, 180), 2), ((0, 180, 0), 0)]
)
def test_poses_lead_only_to_labels_that_exist(angles, count):
    named = dict(zip("abcd", angles, strict=False))
    assert len(label_poses(list(named), named)) == count


@pytest.mark.parametrize(("mirror", "quarters"), TRANSPOSITIONS)
def test_a_posed_view_is_mirrored_and_then_turned_clockwise(mirror, quarters):
    pixels = np.arange(12, dtype=np.uint8).reshape(2, 2, 3)
    seen = resize(Image.fromarray(pixels), 2, posed(mirror, quarters).window(None))
    assert (seen == np.rot90(pixels[:, ::-1] if mirror else pixels, -quarters)).all()
