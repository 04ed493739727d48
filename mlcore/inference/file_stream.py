"""Diagnosing files and folders as a stream."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from mlcore.batches import batched
from mlcore.datasets.archives.members import HIDDEN, LITTER
from mlcore.errors import PhotoError
from mlcore.images.decoding import open_file
from mlcore.inference.model import CHUNK, Model
from mlcore.inference.predictions import Prediction
from mlcore.samples import Sample


def predict_files(model: Model, paths: Iterable[str]) -> Iterator[tuple[str, Prediction | PhotoError]]:
    """An answer for each file, in order, holding only a chunk of them at a time."""
    for chunk in batched((file for path in paths for file in _files_in(path)), CHUNK):
        # Nothing is cached, so the path can stand in for the digest and spare a pass over the file.
        samples = [Sample(path, partial(open_file, path)) for path in chunk]
        yield from zip(chunk, model.predict(samples), strict=True)


def _files_in(path: str, parents: tuple[Path, ...] = ()) -> Iterator[str]:
    """The path itself, or the files below it by name. A folder that cannot be listed counts as a bad file."""
    try:
        names = sorted(entry.name for entry in Path(path).iterdir()) if path else None
    except OSError:
        names = None
    if names is None:
        yield path
    elif (real := Path(path).resolve()) not in parents:
        for name in names:
            if not (LITTER.search(name) or HIDDEN.search(name)):
                yield from _files_in(os.path.join(path, name), (*parents, real))  # noqa: PTH118 (keeps the user's spelling)
