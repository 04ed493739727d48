"""CNN-SVM, its CNN alone and the silhouette SVM: python -m benchmarks.papers.cnn_svm UPRIGHT_LEAF_SCANS"""

from collections.abc import Iterable, Sequence
from statistics import fmean

import numpy as np
from PIL import Image

from benchmarks.papers.board import ANGLES, lay_out, leaves_of, orientation_set
from benchmarks.papers.runner import Experiment, Figures, Paper
from mlcore.evaluation.scoring import evaluate
from mlcore.evaluation.studies.breakdowns import summary
from mlcore.evaluation.studies.corruptions import salt_and_pepper
from mlcore.evaluation.studies.robustness import as_sample
from mlcore.inference.model import Model
from mlcore.samples import Sample

STUDY_PICTURES = 400
SEED = 100


def studies(model: Model, source: Sequence[Sample]) -> Figures:
    """Fresh pictures of the test leaves, with one thing fixed at a time."""
    plain = leaves_of(source, "test"), STUDY_PICTURES, SEED
    draw = np.random.default_rng(SEED)
    sets = {f"{angle}° off axis": lay_out(*plain, off_axis=(angle, angle)) for angle in (10, 20, 30, 40)}
    sets["over 60% of the frame"] = lay_out(*plain, size=(0.6, 0.7))
    sets["under 20% of the frame"] = lay_out(*plain, size=(0.15, 0.2))
    figures = {title: scored(model, pictures) for title, pictures in sets.items()}
    for percent in (1, 5, 10):
        noisy = ((salt_and_pepper(image, percent, draw), label) for image, label in lay_out(*plain))
        figures[f"{percent}% salt and pepper"] = scored(model, noisy)
    return figures


def scored(model: Model, pictures: Iterable[tuple[Image.Image, str]]) -> Figures:
    results = evaluate(model, [as_sample(*picture) for picture in pictures]).results
    upright = [answer.probabilities for sample, answer in results if sample.label == "up"]
    confidences = {label: round(fmean(each[label] for each in upright), 4) for label in ANGLES}
    return summary(results) | {"confidences_when_up": confidences}


PAPER = Paper(
    "cnn-svm",
    "orientation",
    [
        Experiment("silhouette-paper", "silhouette-svm", "paper", main=True),
        Experiment("silhouette-tuned", "silhouette-svm", main=True),
        Experiment("svm-tuned", "cnn-svm", main=True),
        Experiment("dense-tuned", "cnn-svm", changes={"head": "dense"}, main=True),
        Experiment("svm-uncentred", "cnn-svm", changes={"centre": False}),
        Experiment("svm-paper", "cnn-svm", "paper"),
        Experiment("dense-paper", "cnn-svm", "paper", {"head": "dense"}),
    ],
    orientation_set,
    studies,
)

if __name__ == "__main__":
    PAPER.command()()
