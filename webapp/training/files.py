"""A model's files in storage, where the web process and every worker find them."""

import json
import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypedDict

from django.core.files import File
from django.core.files.storage import default_storage
from django.utils.translation import gettext as _

from mlcore.errors import ModelError
from mlcore.inference.model_card import MODEL_FILES
from webapp.jobs.file_deletion import remove_files

ANSWERS_FILE = "answers.json"
ONNX_FILE = "model.onnx"


class Answer(TypedDict):
    """What a model said of one of the photos that it was scored on, in its own names for the labels."""

    digest: str
    truth: str
    guess: str
    confidence: float
    sure: bool


@dataclass(frozen=True)
class ModelFiles:
    folder: uuid.UUID = field(default_factory=uuid.uuid4)

    def name(self, file: str) -> str:
        return f"models/{self.folder}/{file}"

    def has(self, file: str) -> bool:
        return default_storage.exists(self.name(file))

    def is_whole(self) -> bool:
        return all(map(self.has, MODEL_FILES))

    def open(self, file: str) -> File:
        try:
            return default_storage.open(self.name(file))
        except FileNotFoundError:
            raise ModelError(_("The model's {file} is missing from storage.").format(file=file)) from None

    def store(self, source: Path, files: Iterable[str]) -> None:
        for file in files:
            with (source / file).open("rb") as stream:
                default_storage.save(self.name(file), File(stream))

    def fetch(self, target: Path) -> None:
        for file in MODEL_FILES:
            with self.open(file) as stream, (target / file).open("wb") as copy:
                shutil.copyfileobj(stream, copy)

    def answers(self, truth: str = "", guess: str = "") -> list[Answer]:
        """Mistakes first, the most confident on top. Empty for a model scored on another machine."""
        if not self.has(ANSWERS_FILE):
            return []
        with self.open(ANSWERS_FILE) as stream:
            found = [
                each
                for each in json.load(stream)
                if truth in ("", each["truth"]) and guess in ("", each["guess"])
            ]
        return sorted(found, key=lambda each: (each["truth"] == each["guess"], -each["confidence"]))

    def names(self) -> list[str]:
        """Every file that it may have, and last the folder."""
        return [self.name(file) for file in (*MODEL_FILES, ANSWERS_FILE, ONNX_FILE, "")]


@contextmanager
def stored(folder: Path, names: Iterable[str]) -> Iterator[ModelFiles]:
    """The folder's files in storage, where they stay only if the block, which makes their row, succeeds."""
    files = ModelFiles()
    try:
        files.store(folder, names)
        yield files
    except Exception:
        remove_files(files.names())
        raise
