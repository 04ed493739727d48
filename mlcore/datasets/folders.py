"""The files under a folder."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mlcore import limits
from mlcore.datasets.members import LINK, LITTER, NOT_A_FILE, Member, check_count
from mlcore.language import gettext as _
from mlcore.photos import cause
from mlcore.progress import Progress


@dataclass(slots=True, eq=False)
class FolderMember(Member):
    root: Path
    location: str

    def __call__(self) -> IO[bytes]:
        return (self.root / self.location).open("rb")


def list_folder(root: Path, progress: Progress) -> list[Member]:
    root = root.resolve()
    members: list[Member] = []
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        try:
            with os.scandir(root / folder) as entries:
                for entry in entries:
                    path = folder + entry.name
                    if not entry.is_dir(follow_symlinks=False):
                        members.append(describe(entry, root, path))
                        check_count(len(members))
                    elif path.count("/") >= limits.MAX_FOLDER_DEPTH:
                        members.append(Member(path, 0, _("The folder lies deeper than the limit.")))
                    elif not LITTER.search(path):
                        waiting.append(f"{path}/")
        except OSError as error:
            if not folder:
                raise
            members.append(
                Member(folder, 0, _("The folder cannot be read: {cause}.").format(cause=error.strerror))
            )
        progress.advance()
    return members


def describe(entry: os.DirEntry[str], root: Path, path: str) -> Member:
    try:
        if entry.is_symlink() and (entry.is_dir() or not Path(os.path.realpath(entry)).is_relative_to(root)):
            return Member(path, 0, LINK)
        if not entry.is_file():
            return Member(path, 0, NOT_A_FILE)
        return FolderMember(path, entry.stat().st_size, "", root, path)
    except OSError as error:
        return Member(path, 0, cause(error))
