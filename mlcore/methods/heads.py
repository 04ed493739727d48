"""`standard` and `fast`: a linear head on a frozen backbone's cached vectors."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from mlcore import devices
from mlcore.backbones import DINOV2, MOBILENET, Backbone, loaded
from mlcore.cache import VectorCache
from mlcore.catalogue.heads import HeadSettings
from mlcore.embedding import as_batch, embed, squeeze
from mlcore.errors import PhotoError
from mlcore.methods.base import Blueprint, Classifier, Fitted, Reading, Run
from mlcore.progress import Progress
from mlcore.readiness import check_counts
from mlcore.ridge import fit_ridge
from mlcore.samples import Sample

BACKBONES = {"standard": DINOV2, "fast": MOBILENET}


class Head(nn.Module):
    """From a backbone's vectors to logits and the features that tell how familiar a photo is."""

    weight: Tensor
    bias: Tensor

    def __init__(self, backbone: Backbone, labels: int) -> None:
        super().__init__()
        self.summary = backbone.summary
        self.register_buffer("weight", torch.zeros(labels, backbone.width))
        self.register_buffer("bias", torch.zeros(labels))

    def forward(self, vectors: Tensor) -> tuple[Tensor, Tensor]:
        return functional.linear(vectors, self.weight, self.bias), vectors[:, -self.summary :]


class HeadClassifier(Classifier):
    def __init__(self, backbone: Backbone, head: Head) -> None:
        self.backbone, self.head = backbone, head
        self.embedding_key = backbone.key

    def read(
        self, samples: Sequence[Sample], cache: VectorCache, progress: Progress
    ) -> list[Reading | PhotoError]:
        answers = embed(samples, cache, progress, self.backbone)
        vectors = [answer for answer in answers if isinstance(answer, np.ndarray)]
        logits, features = self.head(
            torch.from_numpy(np.array(vectors, np.float32).reshape(-1, self.backbone.width))
        )
        readings = map(Reading, logits.numpy(), features.numpy())
        return [next(readings) if isinstance(answer, np.ndarray) else answer for answer in answers]

    def attend(self, image: Image.Image, label: int) -> dict[str, np.ndarray]:
        """How far each place raises the label's score above the others', summed over the pooled layers."""
        network = loaded(self.backbone)
        with torch.no_grad():
            maps, wholes = network.taps(as_batch([squeeze(image, self.backbone.side)]))
        with torch.enable_grad():
            maps = [layer.float().cpu().requires_grad_() for layer in maps]
            logits = self.head(network.pool(maps, [whole.cpu() for whole in wholes]))[0][0]
            slopes = torch.autograd.grad(logits[label] - logits.mean(), maps)
        heat = torch.zeros(maps[0].shape[1:3])
        for layer, slope in zip(maps, slopes, strict=True):
            share = (slope * (layer - layer.mean((1, 2), keepdim=True))).sum(3).detach()
            heat += functional.interpolate(share[None] * share.numel(), heat.shape, mode="bilinear")[0, 0]
        heat = (heat - heat.median()).relu()
        return {"heat": (heat / heat.max().clamp_min(1e-12)).numpy()}

    def tensors(self) -> dict[str, Tensor]:
        return self.head.state_dict()

    @property
    def preprocessing(self) -> dict[str, Any]:
        return self.backbone.preprocessing

    def exportable(self) -> tuple[nn.Module, int]:
        return nn.Sequential(self.backbone.build(), self.head), self.backbone.side


def fit(run: Run) -> Fitted:
    """Validation photos are learnt from too, since every photo gets a held-out score anyway."""
    backbone, labels = BACKBONES[run.blueprint.method], run.blueprint.labels
    samples = [*run.train, *run.validation]
    run.progress.stage("Reading photos", len(samples))
    answers = embed(samples, run.cache, run.progress, backbone)
    known = [
        sample for sample, answer in zip(samples, answers, strict=True) if isinstance(answer, np.ndarray)
    ]
    if len(known) < len(samples):
        run.progress.notice(f"Photos left out because they cannot be read: {len(samples) - len(known)}.")
        check_counts(dict.fromkeys(labels, 0) | Counter(sample.label for sample in known))
    run.progress.stage("Fitting", 0)
    numbers = {label: number for number, label in enumerate(labels)}
    ridge = fit_ridge(
        torch.from_numpy(np.stack([answer for answer in answers if isinstance(answer, np.ndarray)])),
        torch.tensor([numbers[sample.label] for sample in known]),
        [sample.group or sample.digest for sample in known],
        len(labels),
        backbone.summary,
        cast(HeadSettings, run.blueprint.settings).penalty,
    )
    classifier = restore(run.blueprint, {"weight": ridge.weight, "bias": ridge.bias})
    return Fitted(classifier, known, list(zip(known, ridge.held_out.numpy(), strict=True)))


def restore(blueprint: Blueprint, tensors: dict[str, Tensor]) -> Classifier:
    backbone = BACKBONES[blueprint.method]
    head = Head(backbone, len(blueprint.labels))
    head.load_state_dict(tensors)
    return HeadClassifier(backbone, head)


def estimate(blueprint: Blueprint, photos: int) -> float:
    """With no vector cached."""
    speed = 5e12 if devices.device().type == "cuda" else 1e11 * torch.get_num_threads()
    return 3 + photos * (BACKBONES[blueprint.method].flops / speed + 0.006)
