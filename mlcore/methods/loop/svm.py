"""A linear SVM in the place of a network's last layer."""

import warnings

import numpy as np
import torch
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC
from torch import Tensor

from mlcore import devices
from mlcore.i18n import gettext as _
from mlcore.methods.loop.pixels import Photos
from mlcore.methods.loop.steps import place
from mlcore.methods.loop.timing import seconds
from mlcore.methods.loop.trainer import Trainer
from mlcore.methods.nets.orientation import LinearNetwork

MOST_PHOTOS = 5000
"""The solver holds a matrix of all pairs of photos."""
PENALTIES = (1, 10, 100, 0.1)
"""The values of C to try, on features scaled to a mean squared length of 1. A tie goes to the earlier."""


@torch.no_grad()
def fit_svm(network: LinearNetwork, trainer: Trainer, passes: int) -> None:
    """One label against the rest under the hinge loss, with the C that does best on validation photos."""
    progress, labels = trainer.run.progress, len(trainer.run.spec.labels)
    place(network).eval()
    rows = balanced_rows(trainer.train.targets, trainer.seed("svm"))
    progress.stage(_("Fitting the SVM"), len(rows) + len(trainer.validation) + len(PENALTIES) * labels)

    def features_of(photos: Photos, rows: Tensor) -> Tensor:
        features = torch.empty(len(rows), network.head.in_features)
        for chunk, into in zip(rows.split(32), features.split(32), strict=True):
            into.copy_(network.flatten(network.maps(network.normalise(photos.batch(chunk)[0]))))
            progress.advance(len(chunk))
        return features

    features = features_of(trainer.train, rows)
    held_out = features_of(trainer.validation, torch.arange(len(trainer.validation)))
    mean = features.mean(0)
    gram = (features.sub_(mean) @ features.T).double()
    scale = max(gram.diagonal().mean().item(), 1e-12)
    kernel, targets = gram.div_(scale).numpy(), trainer.train.targets[rows].numpy()
    best = -1.0
    for penalty in PENALTIES:
        duals, biases = torch.zeros(labels, len(rows)), torch.zeros(labels)
        for label in range(labels):
            duals[label], biases[label] = _solve(kernel, targets == label, penalty, passes)
            progress.advance()
        weight = duals @ features / scale
        bias = biases - weight @ mean
        accuracy = (
            ((held_out @ weight.T + bias).argmax(1) == trainer.validation.targets).float().mean().item()
        )
        if accuracy > best:
            best = accuracy
            network.head.load_state_dict({"weight": weight, "bias": bias})


def balanced_rows(targets: Tensor, seed: int) -> Tensor:
    """At most MOST_PHOTOS, leaving out photos of the commonest labels first."""
    order = torch.randperm(len(targets), generator=torch.Generator().manual_seed(seed))
    rank = torch.empty_like(order)
    for label in targets.unique():
        members = targets[order] == label
        rank[members] = torch.arange(int(members.sum()))
    return order[rank.argsort(stable=True)[:MOST_PHOTOS]]


def _solve(kernel: np.ndarray, present: np.ndarray, penalty: float, passes: int) -> tuple[Tensor, float]:
    """Each photo's signed weight in the separating plane, and the plane's offset."""
    duals = torch.zeros(len(present))
    if present.all() or not present.any():
        return duals, 1.0 if present.all() else -1.0
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        svm = SVC(C=penalty, kernel="precomputed", max_iter=passes * len(present)).fit(kernel, present)
    duals[svm.support_] = torch.tensor(svm.dual_coef_[0], dtype=torch.float32)
    return duals, float(svm.intercept_[0])


@torch.no_grad()
def svm_seconds(network: LinearNetwork, photos: int) -> float:
    """Reading the photos twice, and the products of all pairs; the solver itself takes less."""
    pixels = torch.zeros(8, 3, network.side, network.side, device=devices.device())
    block = torch.ones(256, network.head.in_features)
    blocks = (min(photos, MOST_PHOTOS) / len(block)) ** 2
    return 2 * photos * seconds(lambda: place(network)(pixels)) / 8 + blocks * seconds(
        lambda: block @ block.T
    )
