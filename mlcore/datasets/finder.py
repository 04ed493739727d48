"""Which photo a table's cell means: by path or bare name, with or without its extension."""

import re
from collections import defaultdict
from collections.abc import Iterable
from urllib.parse import unquote, urlsplit

from mlcore.datasets import names
from mlcore.datasets.labels import label_key, tidy
from mlcore.datasets.members import Member
from mlcore.samples import Split

PHOTO_SUFFIX = re.compile(r"\.(jpe?g|jpe|jfif|png|webp|avif|hei[cf]|hif|tiff?|bmp|gif)$", re.IGNORECASE)
SAME_SUFFIX = {".jpeg": ".jpg", ".tiff": ".tif"}


class Finder:
    def __init__(self, photos: Iterable[Member]) -> None:
        self.by_name: defaultdict[str, list[Member]] = defaultdict(list)
        # Datasets that number each label's photos from 1 would make a search by name alone quadratic.
        self.by_folder_and_name: defaultdict[str, list[Member]] = defaultdict(list)
        self.folder_keys: dict[str, str] = {}
        for photo in photos:
            self.by_name[name_key(photo.name)].append(photo)
            self.folder_keys |= {
                name: label_key(name) for name in photo.folders if name not in self.folder_keys
            }
        for key, namesakes in self.by_name.items():
            for photo in namesakes if len(namesakes) > 1 else ():
                if photo.folders:
                    self.by_folder_and_name[f"{self.folder_keys[photo.folders[-1]]}/{key}"].append(photo)
        self.known_folders = set(self.folder_keys.values())

    def knows(self, cell: str) -> bool:
        return bool(cell) and name_key(path_parts(cell)[-1]) in self.by_name

    def find(self, cell: str, table: Member, label: str, split: Split | None) -> list[Member]:
        """The photos that fit best: none, one, or several where the row cannot tell them apart."""
        *folders, name = path_parts(cell)
        key, wanted = name_key(name), [label_key(folder) for folder in folders]
        candidates = self.by_name.get(key, [])
        if len(candidates) > 1:
            parents = wanted[-1:] or map(label_key, (label, *table.folders[-1:]))
            narrowed = (self.by_folder_and_name.get(f"{parent}/{key}") for parent in parents)
            candidates = next(filter(None, narrowed), candidates)
        candidates = [photo for photo in candidates if self.fits(photo, wanted, name, table)]
        if len(candidates) < 2:
            return candidates
        ranks = [
            (
                shared_start(reversed(self.keys(photo)), reversed(wanted)),
                shared_start(photo.folders, table.folders),
                split is not None and split in map(names.split_named, photo.folders),
                photo.folders == (*table.folders, *folders),
                name in (photo.name, PHOTO_SUFFIX.sub("", photo.name)),
            )
            for photo in candidates
        ]
        best = max(ranks)
        return [photo for photo, rank in zip(candidates, ranks, strict=True) if rank == best]

    def keys(self, photo: Member) -> list[str]:
        return [self.folder_keys[name] for name in photo.folders]

    def fits(self, photo: Member, wanted: list[str], name: str, table: Member) -> bool:
        """A row whose photo is missing must not label a namesake from another folder."""
        if suffix(name) not in ("", suffix(photo.name)):
            return False
        for written, actual in zip(reversed(wanted), reversed(self.keys(photo)), strict=False):
            if written != actual:
                # Folders that the dataset lacks are those of the computer where the table was made.
                return written not in self.known_folders
        own, tables = (set(map(names.split_named, file.folders)) - {None} for file in (photo, table))
        return bool(wanted or not own or not tables or own & tables)


def path_parts(cell: str) -> list[str]:
    if re.match(r"(https?|file|gs|s3)://[^\[\]]*$", cell):
        cell = unquote(urlsplit(cell).path)
    return [part for part in re.split(r"[/\\]", cell) if part not in ("", ".", "..")] or [""]


def name_key(name: str) -> str:
    stem = tidy(PHOTO_SUFFIX.sub("", name)).casefold()
    # A spreadsheet turns 007 into 7, and a data frame 7 into 7.0.
    number = re.fullmatch(r"(\d+)(?:\.0)?", stem)
    return number[1].lstrip("0") or "0" if number else stem


def suffix(name: str) -> str:
    written = found[0].lower() if (found := PHOTO_SUFFIX.search(name)) else ""
    return SAME_SUFFIX.get(written, written)


def shared_start(first: Iterable[str], second: Iterable[str]) -> int:
    count = 0
    for one, other in zip(first, second, strict=False):
        if one != other:
            break
        count += 1
    return count
