"""One list of files from a folder, a ZIP or a tar archive, told apart by content."""

import io
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from mlcore.datasets.archives.folders import list_folder
from mlcore.datasets.archives.members import LITTER, SourceFile, check_encoding, settle_names
from mlcore.datasets.archives.tars import NOT_AN_ARCHIVE, list_tar
from mlcore.datasets.archives.zips import list_zip
from mlcore.errors import DatasetError
from mlcore.i18n import gettext as _
from mlcore.progress import Progress


def list_members(
    origin: Path | IO[bytes],
    encoding: str | None,
    stack: ExitStack,
    workspace: Path | None,
    progress: Progress,
) -> list[SourceFile]:
    """The files by path, without an operating system's litter. They can be opened until `stack` closes."""
    if encoding:
        check_encoding(encoding)
    progress.stage(_("Listing files"), 0)
    if isinstance(origin, Path):
        members = _list_path(origin, stack, workspace, progress)
    else:
        members = _list_archive(origin, stack, workspace, progress)
    settle_names(members, encoding)
    return sorted((member for member in members if not LITTER.search(member.path)), key=lambda m: m.path)


def _list_path(path: Path, stack: ExitStack, workspace: Path | None, progress: Progress) -> list[SourceFile]:
    try:
        if path.is_dir():
            return list_folder(path, progress)
        if path.exists() and not path.is_file():
            raise DatasetError(_(NOT_AN_ARCHIVE))
        return _list_archive(stack.enter_context(path.open("rb")), stack, workspace, progress)
    except OSError as error:
        raise DatasetError(
            _("{name} cannot be read: {cause}.").format(name=path.name or path, cause=error.strerror)
        ) from error


def _list_archive(
    file: IO[bytes], stack: ExitStack, workspace: Path | None, progress: Progress
) -> list[SourceFile]:
    if not (size := file.seek(0, io.SEEK_END)):
        raise DatasetError(_("The file is empty."))
    file.seek(0)
    start = file.read(4)
    file.seek(0)
    # Not `is_zipfile`, which denies a ZIP that is cut short and affirms a tar that ends with a workbook.
    is_zip = start.startswith((b"PK\3\4", b"PK\5\6", b"PK\7\x08"))
    return list_zip(file, size) if is_zip else list_tar(file, size, stack, workspace, progress)
