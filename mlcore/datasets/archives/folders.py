"""The files under a folder."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mlcore import limits
from mlcore.datasets.archives.members import LINK, LITTER, NOT_A_FILE, SourceFile, check_count
from mlcore.i18n import gettext as _
from mlcore.images.decoding import cause
from mlcore.progress import Progress


@dataclass(slots=True, eq=False)
class FolderMember(SourceFile):
    root: Path
    location: str

    def __call__(self) -> IO[bytes]:
        return (self.root / self.location).open("rb")


def list_folder(root: Path, progress: Progress) -> list[SourceFile]:
    root = root.resolve()
    members: list[SourceFile] = []
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    path = folder + entry.name
                    if not entry.is_dir(follow_symlinks=False):
                        members.append(_describe(entry, root, path))
                        check_count(len(members))
                    elif path.count("/") >= limits.MAX_FOLDER_DEPTH:
                        members.append(SourceFile(path, 0, _("The folder lies deeper than the limit.")))
                    elif not LITTER.search(path):
                        waiting.append(f"{path}/")
        except OSError as error:
            if not folder:
                raise
            members.append(
                SourceFile(folder, 0, _("The folder cannot be read: {cause}.").format(cause=error.strerror))
            )
        progress.advance()
    return members


def _describe(entry: os.DirEntry[str], root: Path, path: str) -> SourceFile:
    try:
        if entry.is_symlink() and (entry.is_dir() or not Path(os.path.realpath(entry)).is_relative_to(root)):
            return SourceFile(path, 0, LINK)
        if not entry.is_file():
            return SourceFile(path, 0, NOT_A_FILE)
        return FolderMember(path, entry.stat().st_size, "", root, path)
    except OSError as error:
        return SourceFile(path, 0, cause(error))
