"""From a list of files to the photos among them, each with what the dataset says of it."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace

from mlcore.datasets.archives.members import UNREADABLE, Skipped, SourceFile, needs_encoding
from mlcore.datasets.labels import label_key
from mlcore.datasets.layouts.folder_labels import Placement, place_folders
from mlcore.datasets.tables.label_tables import Tables
from mlcore.datasets.tables.photo_lookup import PHOTO_SUFFIX
from mlcore.datasets.tables.sheets import find_tables
from mlcore.errors import PhotoError
from mlcore.i18n import gettext as _
from mlcore.images import decoding
from mlcore.progress import Progress

MAX_LABEL_LENGTH = 200
ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar|tgz|gz|bz2|xz|zst|7z|rar)$", re.IGNORECASE)
MASK = re.compile(r"[_-]mask\.(png|bmp|gif|tiff?)$", re.IGNORECASE)
# Roboflow exports each augmented copy of a photo as NAME.rf.HASH.jpg.
AUGMENTED = re.compile(r"(.+)\.rf\.[0-9a-zA-Z]{20,}\.")


def label_members(
    members: list[SourceFile], encoding: str | None, label: str, skipped: list[Skipped], progress: Progress
) -> list[tuple[SourceFile, Placement]]:
    """The labelled files that look like photos, not yet decoded. The rest are added to `skipped`."""
    pictures, tables = [], []
    listings = set() if label else find_tables(members)
    for member in members:
        if member in listings and not member.problem:
            tables.append(member)
        elif problem := member.problem or _not_a_photo(member):
            skipped.append(Skipped(member.path, _(problem)))
        else:
            pictures.append(member)
        progress.advance()
    place = _find_placements(pictures, tables, encoding, skipped, progress)
    labelled = []
    for member in pictures:
        placement = Placement(label) if label else place(member)
        if UNREADABLE in (placement.label + placement.organ):
            raise needs_encoding(_("The names of the labels"))
        if not placement.label:
            skipped.append(Skipped(member.path, _(placement.problem)))
        elif len(placement.label) > MAX_LABEL_LENGTH:
            skipped.append(
                Skipped(
                    member.path,
                    _("Its label is longer than {limit} characters.").format(limit=MAX_LABEL_LENGTH),
                )
            )
        elif not placement.group and (original := AUGMENTED.match(member.name)):
            labelled.append((member, replace(placement, group=f"{label_key(placement.label)}/{original[1]}")))
        else:
            labelled.append((member, placement))
    return list(_spelled_alike(labelled))


def _not_a_photo(member: SourceFile) -> str:
    """Sorts out other files early, so that a folder of documents is not taken for a label."""
    if MASK.search(member.name):
        return _("It is a mask, going by its name.")
    if PHOTO_SUFFIX.search(member.name):
        return ""
    if ARCHIVE_SUFFIX.search(member.name):
        return _("It is an archive inside the dataset. Unpack it, or import it by itself.")
    try:
        decoding.check_size(member.size)
        with member() as stream:
            decoding.identify(stream)
    except (PhotoError, OSError) as error:
        return decoding.cause(error)
    return ""


def _find_placements(
    pictures: list[SourceFile],
    tables: list[SourceFile],
    encoding: str | None,
    skipped: list[Skipped],
    progress: Progress,
) -> Callable[[SourceFile], Placement]:
    folders = place_folders(Counter(member.folders for member in pictures))
    if not tables:
        return lambda member: folders[member.folders]
    progress.stage(_("Reading tables"), 0)
    listing = Tables(pictures, folders, progress)
    listing.read(tables, encoding)
    skipped += listing.skipped
    return listing.placer()


def _spelled_alike(labelled: list[tuple[SourceFile, Placement]]) -> Iterator[tuple[SourceFile, Placement]]:
    """Give each label the spelling that most of its photos have."""
    usual: dict[str, str] = {}
    spellings = {
        label: usual.setdefault(label_key(label), label)
        for label, _ in Counter(placement.label for _, placement in labelled).most_common()
    }
    for member, placement in labelled:
        label = spellings[placement.label]
        yield member, placement if label == placement.label else replace(placement, label=label)
