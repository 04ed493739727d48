"""The backup file: a tar archive, followed by a line with the SHA-256 of all that precedes it.

`tar` ignores what follows an archive's end, so it opens the file as it is.
"""

import hashlib
import io
import json
import tarfile
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, Any

from mlcore.errors import Refusal
from mlcore.limits import MB
from mlcore.progress import Progress
from webapp.storage.local import durable_file

FORMAT = 1
MANIFEST = "leafscout-backup.json"
FILES = "files/"
RECORDS = "records/"
MISSING = "missing-files.txt"
SEAL_BYTES = len("\nsha256 \n") + 64


def _seal(digest: str) -> bytes:
    return f"\nsha256 {digest}\n".encode()


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.hash = file, hashlib.sha256()

    def write(self, content: bytes) -> None:
        self.hash.update(content)
        self.file.write(content)

    def add(self, name: str, content: IO[bytes], size: int) -> str:
        """Returns the content's SHA-256."""
        # Not through TarFile, which keeps every header in memory.
        header = tarfile.TarInfo(name)
        header.size, header.mtime, header.mode = size, int(time.time()), 0o600
        self.write(header.tobuf())
        digest = hashlib.sha256()
        while chunk := content.read(MB):
            self.write(chunk)
            digest.update(chunk)
        self.write(bytes(-size % tarfile.BLOCKSIZE))
        return digest.hexdigest()

    def add_bytes(self, name: str, content: bytes) -> None:
        self.add(name, io.BytesIO(content), len(content))


@contextmanager
def writing(path: Path, manifest: dict[str, Any]) -> Iterator[Writer]:
    with durable_file(path) as file:
        writer = Writer(file)
        writer.add_bytes(MANIFEST, json.dumps({"format": FORMAT, **manifest}, indent=1).encode())
        yield writer
        writer.write(bytes(2 * tarfile.BLOCKSIZE))
        file.write(_seal(writer.hash.hexdigest()))


def is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(MANIFEST)) == MANIFEST.encode()


def _damaged(path: Path) -> Refusal:
    return Refusal(f"{path} is damaged or cut short: its checksum does not match.")


def members(path: Path, prefix: str) -> Generator[tuple[str, IO[bytes], int], None, None]:
    """The name below the prefix, the content and the size of each file there."""
    with tarfile.open(path, "r:") as archive:
        while header := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]
            if header.isfile() and header.name.startswith(prefix):
                yield header.name.removeprefix(prefix), archive.extractfile(header), header.size  # type: ignore[misc]


def missing_files(path: Path) -> list[str]:
    """Those that were missing or damaged when the backup was made."""
    return [name for _, listing, _ in members(path, MISSING) for name in listing.read().decode().splitlines()]


def checked_manifest(path: Path, progress: Progress) -> dict[str, Any]:
    """Reads the whole file, and refuses one that this release cannot restore."""
    if not is_backup(path):
        raise Refusal(f"{path} is not a Leafscout backup, or its beginning is damaged.")
    try:
        with closing(members(path, MANIFEST)) as found:
            manifest = json.load(next(found)[1])
        is_newer = manifest["format"] > FORMAT
    except (tarfile.TarError, StopIteration, ValueError, KeyError, TypeError):
        raise _damaged(path) from None
    if is_newer:
        raise newer(manifest)
    left, digest = path.stat().st_size - SEAL_BYTES, hashlib.sha256()
    progress.stage("Checking the backup (MB)", -(-left // MB))
    with path.open("rb") as file:
        while chunk := file.read(min(MB, left)):
            digest.update(chunk)
            left -= len(chunk)
            progress.advance()
        if file.read() != _seal(digest.hexdigest()):
            raise _damaged(path)
    return manifest


def newer(manifest: dict[str, Any]) -> Refusal:
    return Refusal(f"The backup comes from a newer Leafscout ({manifest.get('release')}). Upgrade first.")
