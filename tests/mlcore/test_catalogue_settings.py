import pytest

from mlcore.catalogue import find_method
from mlcore.errors import TrainingError


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"learning_rate": "0"}, "learning_rate must be above 0"),
        ({"side": "8"}, "side must be at least 32"),
        ({"side": "9000"}, "side must be at most 640"),
        ({"side": "wide"}, "side must be a whole number"),
        ({"initialisation": "x"}, "initialisation must be 'pretrained' or 'scratch'"),
        ({"network": "%s/a"}, "network cannot be “%s/a”"),
        ({"colour": "red"}, "finetune has no setting “colour”; it has .*side"),
    ],
)
def test_a_wrong_setting_is_explained(change, message):
    with pytest.raises(TrainingError, match=message):
        find_method("finetune").configure("tuned", change)
