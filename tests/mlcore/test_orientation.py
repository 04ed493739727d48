import pytest

from mlcore.errors import TrainingError
from mlcore.orientation import label_angles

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
