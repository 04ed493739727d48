"""Photos that are one picture saved twice: compressed again, resized or slightly brightened.

A coarse outline finds candidates, then whole fingerprints must agree cell by cell. It is the worst cell that
counts, because two photos of a small object on one board differ in only a few.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import numpy as np

from mlcore.images.fingerprints import GRID, unpack

Item = TypeVar("Item", bound=Hashable)

FREQUENCIES = 8
COSINES = np.cos(np.pi * np.outer(np.arange(FREQUENCIES), np.arange(GRID) + 0.5) / GRID).astype(np.float32)
OUTLINE_DISTANCE = 0.16
NEIGHBOURS = 4
ROWS, COLUMNS = 256, 2048
# In levels of 255.
LEAST_NOISE, MOST_NOISE = 2.5, 12
NOISE_PER_ERROR = 6
STEP_DOUBLING_NOISE = 60
SHIFT_DOUBLING_NOISE = 12
COLOUR_NOISE = 8
MAX_BRIGHTNESS_SHIFT = 50


def near_duplicates(fingerprints: Mapping[str, bytes]) -> list[list[str]]:
    """Sets of two or more digests, each sorted. Turned and mirrored photos are not copies."""
    digests = sorted(fingerprints)
    if len(digests) < 2:
        return []
    outlines = np.empty((len(digests), FREQUENCIES**2), np.float32)
    for start in range(0, len(digests), ROWS):
        outlines[start : start + ROWS] = _outline(
            unpack(fingerprints[d] for d in digests[start : start + ROWS])[0]
        )
    links: list[tuple[str, str]] = []
    for candidates in _close_pairs(outlines):
        pairs = [(digests[min(pair)], digests[max(pair)]) for pair in candidates.tolist()]
        first, second = ([fingerprints[digest] for digest in side] for side in zip(*pairs, strict=True))
        links += [pair for pair, same in zip(pairs, _are_copies(first, second), strict=True) if same]
    return sorted(sorted(group) for group in connected(links))


def _outline(brightness: np.ndarray) -> np.ndarray:
    """The lowest frequencies at unit length, whatever the exposure. A blank photo has none."""
    centred = brightness - brightness.mean(axis=(1, 2), keepdims=True)
    spectrum = (COSINES @ centred @ COSINES.T).reshape(len(brightness), -1)
    return spectrum / np.maximum(np.linalg.norm(spectrum, axis=1, keepdims=True), 1)


def _close_pairs(outlines: np.ndarray) -> Iterator[np.ndarray]:
    """Batches of index pairs. Sorted along the axis of most spread, a photo need only meet its neighbours."""
    axis = np.linalg.eigh(np.cov(outlines[:: len(outlines) // 2000 + 1].T))[1][:, -1].astype(np.float32)
    positions = outlines @ axis
    order = np.argsort(positions, kind="stable")
    positions = positions[order]
    least = 1 - OUTLINE_DISTANCE**2 / 2
    for top in range(0, len(order), ROWS):
        rows = order[top : top + ROWS]
        end = int(np.searchsorted(positions, positions[top + len(rows) - 1] + OUTLINE_DISTANCE, "right"))
        similarity = np.zeros((len(rows), NEIGHBOURS), np.float32)
        nearest = np.zeros(similarity.shape, np.intp)
        for left in range(top, end, COLUMNS):
            columns = order[left : min(end, left + COLUMNS)]
            block = outlines[rows] @ outlines[columns].T
            if left == top:
                block[np.tril_indices(len(rows))] = 0
            _keep_nearest(block, columns, least, similarity, nearest)
        row, rank = np.nonzero(similarity > least)
        if len(row):
            yield np.column_stack([rows[row], nearest[row, rank]])


def _keep_nearest(
    block: np.ndarray, columns: np.ndarray, least: float, similarity: np.ndarray, nearest: np.ndarray
) -> None:
    """A few for each photo: where all look alike, checking every close pair would be quadratic."""
    rows = np.flatnonzero(block.max(axis=1) > np.maximum(least, similarity.min(axis=1)))
    block, each = block[rows], np.arange(len(rows))
    for _ in range(NEIGHBOURS):
        best, weakest = block.argmax(axis=1), similarity[rows].argmin(axis=1)
        better = block[each, best] > similarity[rows, weakest]
        similarity[rows[better], weakest[better]] = block[each, best][better]
        nearest[rows[better], weakest[better]] = columns[best[better]]
        block[each, best] = 0


def _are_copies(first: Sequence[bytes], second: Sequence[bytes]) -> np.ndarray:
    (one, one_colour), (other, other_colour) = unpack(first), unpack(second)
    shift = np.abs((one - other).mean(axis=(1, 2)))
    # Brightening burns out highlights and strengthens colours, which no tone curve undoes.
    leeway = 1 + shift / SHIFT_DOUBLING_NOISE
    return (
        (shift <= MAX_BRIGHTNESS_SHIFT)
        & (np.minimum(_excess(one, other, leeway), _excess(other, one, leeway)) <= 0)
        & (np.abs(one_colour - other_colour).max(axis=(1, 2, 3)) <= COLOUR_NOISE * leeway)
    )


def _excess(source: np.ndarray, target: np.ndarray, leeway: np.ndarray) -> np.ndarray:
    """How far the worst cell is off beyond the noise expected there, once a tone curve has been fitted."""
    levels = source.reshape(len(source), -1).astype(np.float64)
    levels = (levels - levels.mean(axis=1, keepdims=True)) / 128
    powers = np.stack([np.ones_like(levels), levels, levels * levels], axis=1)
    normal = powers @ powers.transpose(0, 2, 1) + 1e-6 * np.eye(3)
    curve = np.linalg.solve(normal, powers @ target.reshape(len(target), -1, 1))
    error = np.abs((curve.transpose(0, 2, 1) @ powers).reshape(target.shape) - target)
    # Rough copying disturbs every cell a little, where a moved object disturbs a few and no others.
    noise = np.minimum(NOISE_PER_ERROR * error.mean(axis=(1, 2)), MOST_NOISE) * leeway
    # Resizing moves an edge by a fraction of a cell, which shows where the picture is steep.
    steps = np.hypot(*np.gradient(target, axis=(1, 2)))
    return (error / (1 + steps / STEP_DOUBLING_NOISE)).max(axis=(1, 2)) - np.maximum(noise, LEAST_NOISE)


def connected(links: Iterable[tuple[Item, Item]]) -> list[list[Item]]:
    """The sets of items that the links join, directly or through others."""
    parents: dict[Item, Item] = {}

    def root(item: Item) -> Item:
        while (parent := parents.setdefault(item, item)) != item:
            parents[item] = item = parents[parent]
        return item

    for first, second in links:
        parents[root(first)] = root(second)
    sets = defaultdict(list)
    for item in list(parents):
        sets[root(item)].append(item)
    return list(sets.values())
