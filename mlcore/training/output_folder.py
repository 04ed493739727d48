"""Putting a model folder in place without endangering what is there."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mlcore.errors import TrainingError
from mlcore.inference.model_card import MODEL_FILES


def check_destination(out: Path) -> None:
    if not out.exists() or all((out / name).is_file() for name in MODEL_FILES):
        return
    if not out.is_dir() or any(out.iterdir()):
        raise TrainingError(f"{out} exists and is not a model, so it is left alone: choose a new folder.")


@contextmanager
def replacing(out: Path) -> Iterator[Path]:
    """A folder to fill, which becomes `out` if the block succeeds. Files kept beside an old model stay."""
    out = out.resolve()
    check_destination(out)
    draft = out.with_name(f".{out.name}-{secrets.token_hex(4)}.new")
    old = draft.with_suffix(".old")
    draft.mkdir(parents=True)
    try:
        yield draft
        check_destination(out)
        if out.exists():
            out.rename(old)
        draft.rename(out)
    except BaseException:
        if old.exists() and not out.exists():
            old.rename(out)
        shutil.rmtree(draft, ignore_errors=True)
        raise
    if old.exists():
        for entry in list(old.iterdir()):
            if entry.name in MODEL_FILES:
                entry.unlink()
            else:
                entry.rename(out / entry.name)
        old.rmdir()
