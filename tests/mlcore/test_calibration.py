import pytest
import torch

from mlcore.calibration import CONFIDENCE_RANGE, calibrate, fit_temperature


@pytest.mark.parametrize("temperature", [0.1, 1, 5])
def test_the_true_temperature_is_found(temperature):
    torch.manual_seed(0)
    logits = 2 * torch.randn(3000, 4)
    truths = torch.multinomial(logits.softmax(1), 1)[:, 0]
    assert fit_temperature(logits * temperature, truths) == pytest.approx(temperature, rel=0.1)


def test_a_few_right_answers_do_not_make_certainty():
    truths = torch.arange(18) % 2
    logits = torch.eye(2)[truths]
    assert float((logits / fit_temperature(logits, truths)).softmax(1).max()) == pytest.approx(0.95, abs=0.01)


def test_a_model_that_guesses_is_never_sure():
    torch.manual_seed(0)
    logits = 10 * torch.randn(300, 3)
    thresholds = calibrate(logits, torch.arange(300) % 3, torch.rand(300, 2))
    assert (logits / thresholds.temperature).softmax(1).max() < CONFIDENCE_RANGE[0] <= thresholds.confidence
