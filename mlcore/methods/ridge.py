"""Ridge regression onto labels: a linear head, and its leave-one-group-out scores, in closed form."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from mlcore.embeddings.embedding import Embedding

CHUNK = 2048
PENALTIES = (0.03, 0.1, 0.3, 1.0)
EMPHASES = (1.0, 4.0, 16.0)
"""How much more the last layer's features may count. Species want more; lesions do not."""
SEARCH_PHOTOS = 1000
RARITY_POWER = 0.25
"""Shrinkage hits a rare label's scores hardest, so its targets are raised by this power of its rarity."""


@dataclass(frozen=True)
class Ridge:
    weight: Tensor
    bias: Tensor
    mean: Tensor
    std: Tensor
    """With `mean`, what standardises the features."""
    held_out: Tensor
    """Each photo's scores from the head that is fitted without its group."""


def fit_ridge(
    embeddings: Embedding[Tensor], labels: Tensor, groups: Sequence[str], classes: int, penalty: float = 0
) -> Ridge:
    """Fit on float16 embeddings. With a penalty of 0, the penalty is chosen by cross-validation."""
    vectors = embeddings.values
    mean, std = _moments(vectors)
    targets = _targets_for(labels, classes)
    chosen = torch.randperm(len(vectors), generator=torch.Generator().manual_seed(0))[:SEARCH_PHOTOS]
    emphasis, penalty = _search(
        replace(embeddings, values=(vectors[chosen] - mean) / std),
        targets[chosen],
        [groups[index] for index in chosen.tolist()],
        (penalty,) if penalty else PENALTIES,
    )
    shares = replace(embeddings, values=torch.ones_like(mean))
    shares.summary.fill_(emphasis)
    scale = (shares.values / shares.values.sum()).sqrt() / std

    def rows(index: slice | Tensor) -> Tensor:
        return functional.pad((vectors[index] - mean) * scale, (0, 1), value=1)

    if len(vectors) <= len(mean):
        design = rows(slice(None))
        duals, held_out = solve_dual(design @ design.T, targets, groups, penalty)
        solution = design.T @ duals
    else:
        solution, held_out = solve_primal(rows, targets, groups, penalty)
    weight = solution[:-1].T * scale
    return Ridge(weight.contiguous(), solution[-1] - weight @ mean, mean, std, held_out)


def _targets_for(labels: Tensor, classes: int) -> Tensor:
    rarity = len(labels) / classes / labels.bincount()[labels, None]
    return (functional.one_hot(labels, classes) - 1 / classes) * rarity**RARITY_POWER


def _moments(vectors: Tensor) -> tuple[Tensor, Tensor]:
    mean = sum(chunk.float().sum(0) for chunk in vectors.split(CHUNK)) / torch.tensor(len(vectors))
    variance = sum((chunk - mean).square().sum(0) for chunk in vectors.split(CHUNK)) / torch.tensor(
        len(vectors)
    )
    # A feature that hardly varies here must not be magnified until rounding decides the answer.
    return mean, (variance + 1e-3 * variance.median() + 1e-8).sqrt()


def _search(
    standard: Embedding[Tensor], targets: Tensor, groups: Sequence[str], penalties: Sequence[float]
) -> tuple[float, float]:
    """The emphasis and penalty whose held-out scores are closest to the targets."""
    early, late = standard.details, standard.summary
    early_kernel, late_kernel = early @ early.T, late @ late.T
    errors = {}
    for emphasis in EMPHASES:
        kernel = (early_kernel + emphasis * late_kernel) / (early.shape[1] + emphasis * late.shape[1]) + 1
        for penalty in penalties:
            errors[emphasis, penalty] = float(
                functional.mse_loss(solve_dual(kernel, targets, groups, penalty)[1], targets)
            )
    return min(errors, key=errors.__getitem__)


def solve_dual(
    kernel: Tensor, targets: Tensor, groups: Sequence[str], penalty: float
) -> tuple[Tensor, Tensor]:
    inverse = torch.cholesky_inverse(_factorise(kernel, penalty))
    duals = inverse @ targets
    residuals = torch.empty_like(targets)
    for members in _equal_groups(groups):
        residuals[members] = torch.linalg.solve(
            inverse[members[:, :, None], members[:, None]], duals[members]
        )
    return duals, targets - residuals


def solve_primal(
    rows: Callable[[slice | Tensor], Tensor], targets: Tensor, groups: Sequence[str], penalty: float
) -> tuple[Tensor, Tensor]:
    """For more photos than features: time grows in step with the photos, and memory not at all."""
    width = rows(slice(1)).shape[1]
    gram, moment = torch.zeros(width, width), torch.zeros(width, targets.shape[1])
    for start in range(0, len(targets), CHUNK):
        design = rows(slice(start, start + CHUNK))
        gram.addmm_(design.T, design)
        moment.addmm_(design.T, targets[start : start + CHUNK])
    factor = _factorise(gram, penalty)
    solution = torch.cholesky_solve(moment, factor)
    residuals = torch.empty_like(targets)
    for members in _equal_groups(groups):
        design = rows(members.flatten())
        whitened = torch.linalg.solve_triangular(factor.T, design, upper=True, left=False).unflatten(
            0, members.shape
        )
        unexplained = torch.eye(members.shape[1]) - whitened @ whitened.mT
        errors = targets[members] - (design @ solution).unflatten(0, members.shape)
        residuals[members] = torch.linalg.solve(unexplained, errors)
    return solution, targets - residuals


def _factorise(gram: Tensor, penalty: float) -> Tensor:
    return torch.linalg.cholesky(gram + penalty * torch.eye(len(gram)))


def _equal_groups(groups: Sequence[str]) -> list[Tensor]:
    """The photos' indices in batches of (groups, size). A group past `CHUNK` photos is held out in parts."""
    members = defaultdict(list)
    for index, group in enumerate(groups):
        members[group].append(index)
    by_size = defaultdict(list)
    for indices in members.values():
        for start in range(0, len(indices), CHUNK):
            part = indices[start : start + CHUNK]
            by_size[len(part)].append(part)
    return [batch for size, parts in by_size.items() for batch in torch.tensor(parts).split(CHUNK // size)]
