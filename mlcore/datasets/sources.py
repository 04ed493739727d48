"""One list of files from a folder, a ZIP or a tar archive, told apart by content."""

from contextlib import ExitStack
from pathlib import Path

from mlcore.datasets.folders import list_folder
from mlcore.datasets.members import LITTER, Member, check_encoding, settle_names
from mlcore.datasets.tars import NOT_AN_ARCHIVE, list_tar
from mlcore.datasets.zips import list_zip
from mlcore.errors import DatasetError
from mlcore.language import gettext as _
from mlcore.progress import Progress


def list_members(
    path: Path, encoding: str | None, stack: ExitStack, workspace: Path | None, progress: Progress
) -> list[Member]:
    """The files by path, without an operating system's litter. They can be opened until `stack` closes."""
    if encoding:
        check_encoding(encoding)
    progress.stage(_("Listing files"), 0)
    try:
        members = (
            list_folder(path, progress) if path.is_dir() else list_archive(path, stack, workspace, progress)
        )
    except OSError as error:
        raise DatasetError(
            _("{name} cannot be read: {cause}.").format(name=path.name or path, cause=error.strerror)
        ) from error
    settle_names(members, encoding)
    return sorted((member for member in members if not LITTER.search(member.path)), key=lambda m: m.path)


def list_archive(path: Path, stack: ExitStack, workspace: Path | None, progress: Progress) -> list[Member]:
    if path.exists() and not path.is_file():
        raise DatasetError(_(NOT_AN_ARCHIVE))
    archive = stack.enter_context(path.open("rb"))
    if not (start := archive.peek()):
        raise DatasetError(_("The file is empty."))
    # Not `is_zipfile`, which denies a ZIP that is cut short and affirms a tar that ends with a workbook.
    is_zip = start.startswith((b"PK\3\4", b"PK\5\6", b"PK\7\x08"))
    return list_zip(archive) if is_zip else list_tar(archive, stack, workspace, progress)
