import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mlcore.methods.nets.capsules import Capsules, margin_loss
from mlcore.methods.nets.routing import Routing, length, squash


def lengths(routing, u, weights):
    return length(squash(routing(u, weights)))[0, :, 0].tolist()


def literal_routing(predictions, routing):
    """The paper's algorithm line by line, on predictions û[capsule, label]."""
    b, m, n = (np.zeros(predictions.shape[:2]) for _ in range(3))
    for t in range(1, routing.rounds + 1):
        c = np.exp(b) / np.exp(b).sum(1, keepdims=True)
        s = np.einsum("ij,ijd->jd", c, predictions)
        size = np.linalg.norm(s, axis=1)
        scale = 1 / (1 + np.exp(5 - size)) if routing.kind == "adam-sigmoid" else size**2 / (1 + size**2)
        g = np.einsum("ijd,jd->ij", predictions, s * (scale / size)[:, None])
        m, n = 0.9 * m + 0.1 * g, 0.999 * n + 0.001 * g**2
        b += (
            g
            if routing.kind == "plain"
            else routing.rate * m / (1 - 0.9**t) / (np.sqrt(n / (1 - 0.999**t)) + 1e-8)
        )
    last = scale if routing.literal_squash else size
    return last**2 / (1 + last**2)


@given(
    st.builds(
        Routing,
        st.sampled_from(["plain", "adam", "adam-sigmoid"]),
        st.integers(1, 4),
        st.sampled_from([0.001, 0.5]),
        st.booleans(),
    ),
    st.integers(0, 1000),
)
def test_routing_agrees_with_the_algorithm_as_printed(routing, seed):
    draw = np.random.default_rng(seed)
    u, weights = draw.normal(size=(1, 8, 5)), draw.normal(size=(3, 16, 8, 5)) / 3
    expected = literal_routing(np.einsum("jdki,ki->ijd", weights, u[0]), routing)
    assert lengths(routing, torch.tensor(u), torch.tensor(weights)) == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize(("kind", "gap"), [("plain", 1.0), ("adam", 0.0), ("adam-sigmoid", 0.0)])
def test_two_rounds_worked_by_hand(kind, gap):
    # One capsule predicts 2 for the first label and 0.0001 for the second, so s is 1 and about 0, v is 0.5
    # and 0, and plain routing opens a gap in b of 2 × 0.5. Adam's first step is η for any agreement above ε.
    u, weights = torch.ones(1, 1, 1).double(), torch.tensor([2, 1e-4]).double().view(2, 1, 1, 1)
    coupling = Routing(kind, rounds=2).couplings(u, weights)[0].item()
    assert coupling == pytest.approx(1 / (1 + math.exp(-gap)), abs=3e-4)


def test_adam_moves_couplings_by_its_rate_toward_agreement():
    # Both labels have s > 0, but the second capsule predicts against the second label.
    u, weights = torch.ones(1, 1, 2), torch.tensor([[2.0, 2], [3, -1]]).view(2, 1, 1, 2)
    couplings = Routing("adam", rounds=2, rate=0.25).couplings(u, weights)
    assert couplings[0, 0].tolist() == pytest.approx([0.5, 1 / (1 + math.exp(-0.5))])


def test_literal_squash_caps_lengths_at_half():
    u, weights = torch.ones(1, 1, 1), torch.full((2, 1, 1, 1), 200.0)
    assert lengths(Routing("adam-sigmoid", literal_squash=True), u, weights) == pytest.approx([0.5, 0.5])
    assert min(lengths(Routing("adam-sigmoid"), u, weights)) > 0.99


def test_logits_are_those_of_the_capsules_lengths():
    head = Capsules(4, 9, types=2, labels=3, routing=Routing("plain"))
    maps = torch.randn(1, 4, 9, 9)
    u = squash(head.primary(maps).view(1, 8, 2), dim=1)
    expected = lengths(head.routing, u, head.weights.view(3, 16, 8, 2))
    assert head(maps).sigmoid()[0].tolist() == pytest.approx(expected, abs=1e-6)


def test_margin_loss_worked_by_hand():
    # (0.9 − 0.6)² + 0.5 × (0.3 − 0.1)² = 0.11 for the first photo; the second is within its margins.
    loss = margin_loss(torch.tensor([[0.6, 0.3, 0.05], [0.1, 0.0, 0.95]]), torch.tensor([0, 2]))
    assert loss.item() == pytest.approx(0.11 / 2)
