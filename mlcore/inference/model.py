"""A trained model, and its folder."""

import hashlib
import importlib
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
import safetensors.torch
import torch
from torch import Tensor

from mlcore.batches import batched
from mlcore.catalogue import find_method
from mlcore.embeddings.cache import NO_CACHE, MemoryCache, VectorCache
from mlcore.embeddings.weights import read_tensors
from mlcore.errors import ModelError, PhotoError, TrainingError
from mlcore.i18n import gettext as _
from mlcore.i18n import gettext_noop
from mlcore.inference.model_card import KNOWN_FILE, WEIGHTS_FILE, ModelCard, Thresholds
from mlcore.inference.ood import ReferenceSet, distances, ood_score, pack, unpack
from mlcore.inference.predictions import Doubt, Prediction
from mlcore.methods.base import Classifier, ModelSpec, Reading
from mlcore.progress import SILENT, Progress
from mlcore.samples import Sample

CHUNK = 256
MISMATCH = gettext_noop("The model is damaged: its weights do not fit its method and labels.")


class Look(NamedTuple):
    logits: Tensor
    distances: list[float]
    ood_score: float
    similar: tuple[str, ...] = ()


@dataclass(frozen=True)
class Model:
    card: ModelCard
    classifier: Classifier
    known: ReferenceSet
    trained_on: frozenset[str]
    """Digests of the photos that shaped it, validation photos included."""

    def predict(
        self, samples: Sequence[Sample], cache: VectorCache = NO_CACHE, progress: Progress = SILENT
    ) -> list[Prediction | PhotoError]:
        """One answer for each sample, in order, advancing `progress` by one for each."""
        chunks = batched(samples, CHUNK)
        return [answer for chunk in chunks for answer in self.answer(chunk, MemoryCache(cache), progress)]

    def answer(
        self, samples: list[Sample], cache: VectorCache, progress: Progress
    ) -> list[Prediction | PhotoError]:
        readings = list(zip(samples, self.classifier.read(samples, cache, progress), strict=True))
        looks = self.compare({sample.digest: each for sample, each in readings if isinstance(each, Reading)})
        # An unfamiliar photo may only have been taken from further away.
        strange = [each for each in samples if each.digest in looks and looks[each.digest].ood_score > 1]
        closer = self.compare(self.classifier.look_closer(strange, cache)) if strange else {}
        looks |= {digest: look for digest, look in closer.items() if look.ood_score < looks[digest].ood_score}
        card = self.card
        return [
            each
            if isinstance(each, PhotoError)
            else decide(looks[sample.digest], card.labels, card.angles, card.thresholds)
            for sample, each in readings
        ]

    def compare(self, readings: dict[str, Reading]) -> dict[str, Look]:
        if not readings:
            return {}
        logits, features = (stack(part) for part in zip(*readings.values(), strict=True))
        if (logits.shape[1], features.shape[1]) != (len(self.card.labels), self.known.width):
            raise ModelError(_(MISMATCH))
        if not (logits.isfinite().all() and features.isfinite().all()):
            raise ModelError(_("The model is damaged: its scores are not numbers."))
        similarity = self.known.similarity(features)
        apart = distances(similarity)
        strange = ood_score(apart, logits, self.card.thresholds).tolist()
        looks = map(Look, logits, apart.tolist(), strange, self.known.similar(similarity))
        return dict(zip(readings, looks, strict=True))

    def save(self, folder: Path) -> None:
        known = {
            "features": torch.cat(self.known.aspects, 1).half(),
            "digests": pack(self.known.digests),
            "others": pack(sorted(self.trained_on.difference(self.known.digests))),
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
            spec = ModelSpec(
                card.method, method.configure(card.preset, card.settings), card.labels, card.kind, card.angles
            )
        except TrainingError as error:
            raise ModelError(_("This release cannot run the model. %s") % error) from None
        try:
            classifier = importlib.import_module(method.module).restore(spec, weights)
            digests = unpack(known["digests"])
            references = ReferenceSet(digests, known["features"].view(len(digests), -1), classifier.cuts)
            trained_on = frozenset([*digests, *unpack(known["others"])])
        except (LookupError, RuntimeError, TypeError, ValueError) as error:
            raise ModelError(_(MISMATCH)) from error
        if len(references.aspects) != len(card.thresholds.distances):
            raise ModelError(_(MISMATCH))
        if classifier.embedding_key != card.embedding_key:
            raise ModelError(
                _("This release cannot compute the model's embeddings, %s.") % card.embedding_key
            )
        return cls(card, classifier, references, trained_on)


def stack(rows: Sequence[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.array(rows, np.float32))


def decide(look: Look, labels: list[str], angles: dict[str, int], thresholds: Thresholds) -> Prediction:
    probabilities = (look.logits.double() / thresholds.temperature).softmax(0)
    doubt: Doubt | None = None
    # A photo that lies between two known labels is strange too, but only by its weak lead.
    near = all(map(operator.le, look.distances, thresholds.distances))
    if near and probabilities.max() < thresholds.confidence:
        doubt = "low_confidence"
    elif not near or look.ood_score > 1:
        doubt = "unfamiliar"
    turn = -angles[labels[int(probabilities.argmax())]] % 360 if angles else None
    return Prediction(dict(zip(labels, probabilities.tolist(), strict=True)), doubt, look.similar, turn)


def checked_tensors(file: Path, card: ModelCard) -> dict[str, Tensor]:
    if not file.is_file():
        raise ModelError(_("The model is incomplete: it has no %s.") % file.name)
    with file.open("rb") as stream:
        if hashlib.file_digest(stream, "sha256").hexdigest() != card.checksums.get(file.name):
            raise ModelError(
                _("%s is damaged, or belongs to another model. Copy the folder again.") % file.name
            )
    tensors = read_tensors(file)
    if not all(tensor.float().isfinite().all() for tensor in tensors.values()):
        raise ModelError(_("%s is damaged: it holds values that are not numbers.") % file.name)
    return tensors
