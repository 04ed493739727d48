"""`standard` and `fast`: a linear head on a frozen backbone's cached vectors."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np
import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional

from mlcore import devices
from mlcore.catalogue.heads import HeadSettings
from mlcore.embeddings.backbones import DINOV2, MOBILENET, Backbone, loaded
from mlcore.embeddings.backbones.network import FeatureMaps
from mlcore.embeddings.cache import VectorCache
from mlcore.embeddings.extraction import Answer, as_batch, embed
from mlcore.errors import PhotoError
from mlcore.i18n import gettext as _
from mlcore.images.crops import LARGEST_WINDOW, VARIATIONS, View, Window, posed, resize
from mlcore.methods.base import Classifier, Fitted, ModelSpec, Reading, Run
from mlcore.methods.orientation import label_poses
from mlcore.methods.photo_counts import check_counts
from mlcore.methods.ridge import fit_ridge
from mlcore.progress import SILENT, Progress
from mlcore.samples import Sample

BACKBONES = {"standard": DINOV2, "fast": MOBILENET}
DETAIL_STEP = 5
"""A fifth of the features tell an untaught disease about as well as all, in a far smaller model."""
FEW_PHOTOS = 20
"""With no more than this many a label, the head also learns from turned and nearer views of each."""
VIEW_BUDGET = 300
"""Each photo gets three such views, and more while all of them together stay within this."""
POSE_BUDGET = 3000
"""The same for the turns of an orientation subject's photos, which teach it far more."""


class Head(nn.Module):
    """From a backbone's vectors to logits, the features that tell how familiar a photo is, and windows."""

    weight: Tensor
    bias: Tensor
    mean: Tensor
    spread: Tensor

    def __init__(self, backbone: Backbone, labels: int) -> None:
        super().__init__()
        self.summary = backbone.summary
        self.register_buffer("weight", torch.zeros(labels, backbone.width))
        self.register_buffer("bias", torch.zeros(labels))
        self.register_buffer("mean", torch.zeros(backbone.width))
        self.register_buffer("spread", torch.ones(backbone.width))

    def forward(self, vectors: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        # The summary keeps what this subject's photos share; centred, the detail shows how they differ.
        summary = vectors[:, -self.summary :] / self.spread[-self.summary :]
        detail = (vectors[:, ::DETAIL_STEP] - self.mean[::DETAIL_STEP]) / self.spread[::DETAIL_STEP]
        features = torch.cat([summary, detail], 1)
        return functional.linear(vectors, self.weight, self.bias), features, vectors[:, :3]


class HeadClassifier(Classifier):
    def __init__(self, backbone: Backbone, head: Head) -> None:
        self.backbone, self.head = backbone, head
        self.embedding_key, self.cuts = backbone.key, (backbone.summary,)

    def read(
        self, samples: Sequence[Sample], cache: VectorCache, progress: Progress
    ) -> list[Reading | PhotoError]:
        return self.interpret(embed(samples, cache, progress, self.backbone))

    def look_closer(self, samples: Sequence[Sample], cache: VectorCache) -> dict[str, Reading]:
        windows = {
            sample.digest: Window(*vector[:3].tolist())
            for sample, vector in zip(samples, embed(samples, cache, SILENT, self.backbone), strict=True)
            if isinstance(vector, np.ndarray) and vector[2] <= LARGEST_WINDOW
        }
        small = [sample for sample in samples if sample.digest in windows]
        view = View("/subject", lambda sample: windows[sample.digest])
        readings = zip(small, self.interpret(embed(small, cache, SILENT, self.backbone, view)), strict=True)
        return {sample.digest: reading for sample, reading in readings if isinstance(reading, Reading)}

    def interpret(self, answers: list[Answer]) -> list[Reading | PhotoError]:
        vectors = np.array([answer for answer in answers if isinstance(answer, np.ndarray)], np.float16)
        logits, features, _ = self.head(torch.from_numpy(vectors).float().view(-1, self.backbone.width))
        readings = map(Reading, logits.numpy(), features.numpy())
        return [next(readings) if isinstance(answer, np.ndarray) else answer for answer in answers]

    def attend(self, image: Image.Image, label: int) -> dict[str, np.ndarray]:
        """How far each place raises the label's score above the others', summed over the pooled layers."""
        network = loaded(self.backbone)
        with torch.no_grad():
            feature_maps = network.feature_maps(as_batch([resize(image, self.backbone.side)]))
        with torch.enable_grad():
            maps = [layer.cpu().requires_grad_() for layer in feature_maps.maps]
            on_cpu = FeatureMaps(
                maps, feature_maps.salience.cpu(), [whole.cpu() for whole in feature_maps.wholes]
            )
            logits = self.head(network.pool(on_cpu))[0][0]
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
    backbone, labels = BACKBONES[run.spec.method], run.spec.labels
    samples = [*run.train, *run.validation]
    run.progress.stage(_("Reading photos"), len(samples))
    rows = readable(samples, embed(samples, run.cache, run.progress, backbone))
    known = [sample for sample, _ in rows]
    if len(known) < len(samples):
        run.progress.notice(
            _("Photos left out because they cannot be read: {count}.").format(count=len(samples) - len(known))
        )
        check_counts(dict.fromkeys(labels, 0) | Counter(sample.label for sample in known))
    if views := further_views(run.spec, known):
        run.progress.stage(_("Making the most of few photos"), len(known) * len(views))
    for view, labelled in views:
        rows += readable(labelled, embed(known, run.cache, run.progress, backbone, view))
    run.progress.stage(_("Fitting"), 0)
    numbers = {label: number for number, label in enumerate(labels)}
    ridge = fit_ridge(
        torch.from_numpy(np.stack([vector for _, vector in rows])),
        torch.tensor([numbers[sample.label] for sample, _ in rows]),
        [sample.group or sample.digest for sample, _ in rows],
        len(labels),
        backbone.summary,
        cast(HeadSettings, run.spec.settings).penalty,
    )
    tensors = {"weight": ridge.weight, "bias": ridge.bias, "mean": ridge.mean, "spread": ridge.spread}
    held_out = list(zip(known, ridge.held_out[: len(known)].numpy(), strict=True))
    return Fitted(restore(run.spec, tensors), known, held_out)


def further_views(spec: ModelSpec, samples: list[Sample]) -> list[tuple[View, list[Sample]]]:
    """Other ways to see the photos, each with the photos under the labels that they then have."""
    labels = spec.labels
    if spec.kind == "orientation":
        poses = label_poses(labels, spec.angles)[1 : 1 + POSE_BUDGET // len(samples)]
        return [
            (
                posed(pose.mirror, pose.quarters),
                [replace(each, label=labels[pose.labels[labels.index(each.label)]]) for each in samples],
            )
            for pose in poses
        ]
    if len(samples) > FEW_PHOTOS * len(labels):
        return []
    return [(view, samples) for view in VARIATIONS[: max(3, VIEW_BUDGET // len(samples))]]


def readable(samples: Sequence[Sample], answers: list[Answer]) -> list[tuple[Sample, np.ndarray]]:
    return [
        (sample, answer)
        for sample, answer in zip(samples, answers, strict=True)
        if isinstance(answer, np.ndarray)
    ]


def restore(spec: ModelSpec, tensors: dict[str, Tensor]) -> Classifier:
    backbone = BACKBONES[spec.method]
    head = Head(backbone, len(spec.labels))
    head.load_state_dict(tensors)
    return HeadClassifier(backbone, head)


def estimate(spec: ModelSpec, photos: int) -> float:
    """With no vector cached."""
    speed = 5e12 if devices.device().type == "cuda" else 1e11 * torch.get_num_threads()
    return 3 + photos * (BACKBONES[spec.method].flops / speed + 0.006)
