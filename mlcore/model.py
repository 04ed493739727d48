"""A trained model, and its folder."""

import hashlib
import importlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor
from torch.nn import functional

from mlcore.cache import NO_CACHE, VectorCache
from mlcore.card import KNOWN_FILE, WEIGHTS_FILE, ModelCard, Thresholds
from mlcore.catalogue import find_method
from mlcore.embedding import batched
from mlcore.errors import ModelError, PhotoError, TrainingError
from mlcore.familiarity import Known, pack, unpack
from mlcore.methods.base import Blueprint, Classifier, Reading
from mlcore.predictions import Doubt, Prediction
from mlcore.progress import SILENT, Progress
from mlcore.samples import Sample
from mlcore.weights import read_tensors

CHUNK = 256


@dataclass(frozen=True)
class Model:
    card: ModelCard
    classifier: Classifier
    known: Known
    trained_on: frozenset[str]
    """Digests of the photos that shaped it, validation photos included."""

    def predict(
        self, samples: Sequence[Sample], cache: VectorCache = NO_CACHE, progress: Progress = SILENT
    ) -> list[Prediction | PhotoError]:
        """One answer for each sample, in order, advancing `progress` by one for each."""
        answers: list[Prediction | PhotoError] = []
        for chunk in batched(samples, CHUNK):
            readings = self.classifier.read(chunk, cache, progress)
            predictions = iter(self.judge([each for each in readings if isinstance(each, Reading)]))
            answers += [next(predictions) if isinstance(each, Reading) else each for each in readings]
        return answers

    def judge(self, readings: Sequence[Reading]) -> list[Prediction]:
        if not readings:
            return []
        card = self.card
        logits, features = (stack(part) for part in zip(*readings, strict=True))
        if (logits.shape[1], features.shape[1]) != (len(card.labels), self.known.features.shape[1]):
            raise ModelError("The model is damaged: its files do not belong together.")
        distances, nearest = self.known.nearest(features)
        similar = [tuple(self.known.digests[index] for index in row) for row in nearest.tolist()]
        return [
            decide(*photo, card.labels, card.angles, card.thresholds)
            for photo in zip(logits, distances.tolist(), similar, strict=True)
        ]

    def save(self, folder: Path) -> None:
        known = {
            "features": self.known.features.half(),
            "digests": pack(self.known.digests),
            "validation": pack(sorted(self.trained_on.difference(self.known.digests))),
        }
        checksums = {}
        for name, tensors in ((WEIGHTS_FILE, self.classifier.tensors()), (KNOWN_FILE, known)):
            content = safetensors.torch.save(
                {key: tensor.cpu().contiguous() for key, tensor in tensors.items()}
            )
            (folder / name).write_bytes(content)
            checksums[name] = hashlib.sha256(content).hexdigest()
        self.card.model_copy(update={"checksums": checksums}).write(folder)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Raises ModelError where the folder is not a sound model."""
        card = ModelCard.read(folder)
        weights, known = (checked_tensors(Path(folder, name), card) for name in (WEIGHTS_FILE, KNOWN_FILE))
        try:
            method = find_method(card.method)
            blueprint = Blueprint(
                card.method, method.configure(card.preset, card.settings), card.labels, card.kind, card.angles
            )
        except TrainingError as error:
            raise ModelError(f"This release cannot run the model. {error}") from None
        try:
            classifier = importlib.import_module(method.module).restore(blueprint, weights)
            digests = unpack(known["digests"])
            features = functional.normalize(known["features"].float()).view(len(digests), -1)
            trained_on = frozenset([*digests, *unpack(known["validation"])])
        except (LookupError, RuntimeError, TypeError, ValueError) as error:
            raise ModelError("The model is damaged: its weights do not fit its method and labels.") from error
        if classifier.embedding_key != card.embedding_key:
            raise ModelError(f"This release cannot compute the model's embeddings, {card.embedding_key}.")
        return cls(card, classifier, Known(digests, features), trained_on)


def stack(rows: Sequence[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.array(rows, np.float32))


def decide(
    logits: Tensor,
    distance: float,
    similar: tuple[str, ...],
    labels: list[str],
    angles: dict[str, int],
    thresholds: Thresholds,
) -> Prediction:
    probabilities = (logits.double() / thresholds.temperature).softmax(0)
    doubt: Doubt | None = None
    if distance > thresholds.distance:
        doubt = "unfamiliar"
    elif probabilities.max() < thresholds.confidence:
        doubt = "low_confidence"
    turn = -angles[labels[int(logits.argmax())]] % 360 if angles else None
    return Prediction(dict(zip(labels, probabilities.tolist(), strict=True)), doubt, similar, turn)


def checked_tensors(file: Path, card: ModelCard) -> dict[str, Tensor]:
    if not file.is_file():
        raise ModelError(f"The model is incomplete: it has no {file.name}.")
    with file.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() != card.checksums.get(file.name):
            raise ModelError(f"{file.name} is damaged, or belongs to another model. Copy the folder again.")
    tensors = read_tensors(file)
    if not all(tensor.float().isfinite().all() for tensor in tensors.values()):
        raise ModelError(f"{file.name} is damaged: it holds values that are not numbers.")
    return tensors
