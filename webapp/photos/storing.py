"""Taking photos in and letting them go."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import IO, get_args

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import models, transaction
from PIL import Image

from mlcore.batches import batched
from mlcore.images.decoding import read_photo
from mlcore.images.fingerprints import fingerprint
from mlcore.images.quality import measure
from webapp.photos.models import Photo, Size, file_name, locked_digests

PREVIEW_SIDE = 2048
THUMBNAIL_SIDE = 400


@dataclass(frozen=True)
class Intake:
    """A photo that has been read and found sound, but has no row yet."""

    photo: Photo
    files: dict[Size, IO[bytes]]
    taken_at: datetime | None
    latitude: float | None
    longitude: float | None

    def write_files(self) -> None:
        for size, content in self.files.items():
            if not default_storage.exists(name := file_name(self.photo.digest, size)):
                default_storage.save(name, File(content))


def take_in(file: IO[bytes]) -> Intake:
    """Decode a seekable file once, or raise PhotoError. Stores nothing; keep it open until `save_photos`."""
    read = read_photo(file)
    file.seek(0)
    digest = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    quality = measure(read.image)
    photo = Photo(
        digest=digest,
        format=read.format,
        byte_count=file.seek(0, io.SEEK_END),
        width=read.width,
        height=read.height,
        sharpness=quality.sharpness,
        brightness=quality.brightness,
        fingerprint=fingerprint(read.image),
    )
    files: dict[Size, IO[bytes]] = {
        "original": file,
        "preview": as_jpeg(read.image, PREVIEW_SIDE),
        "thumbnail": as_jpeg(read.image, THUMBNAIL_SIDE),
    }
    return Intake(photo, files, read.taken_at, read.latitude, read.longitude)


def as_jpeg(image: Image.Image, longest: int) -> io.BytesIO:
    """A JPEG that any browser shows. The image itself is shrunk, which spares a copy of it."""
    image.thumbnail((longest, longest))
    image.save(buffer := io.BytesIO(), "JPEG", quality=85)
    return buffer


def save_photos(intakes: Sequence[Intake]) -> None:
    """Call inside the transaction that links to the photos.

    Calling `write_files` beforehand, from any thread, keeps that transaction short.
    """
    # Updating a row that exists locks it against `remove_unused`; one order for all avoids deadlocks.
    photos = {intake.photo.digest: intake.photo for intake in intakes}
    Photo.objects.bulk_create(
        [photos[digest] for digest in sorted(photos)],
        update_conflicts=True,
        unique_fields=["digest"],
        update_fields=["format"],
    )
    for intake in intakes:
        intake.write_files()  # The same bytes may have been released since they were written.


def release_photos(digests: Iterable[str]) -> None:
    """Once the present transaction commits, remove those photos that nothing links to any more."""
    candidates = set(digests)
    transaction.on_commit(lambda: remove_unused(candidates))


def unused_photos() -> models.QuerySet[Photo]:
    links = [
        field
        for field in Photo._meta.get_fields(include_hidden=True)
        if isinstance(field, models.ManyToOneRel) and field.on_delete is models.PROTECT
    ]
    photos = Photo.objects.all()
    for link in links:
        rows = link.field.model._base_manager.filter(**{link.field.name: models.OuterRef("pk")})
        photos = photos.exclude(models.Exists(rows))
    return photos


def remove_unused(digests: Iterable[str]) -> None:
    for batch in batched(digests, 100):
        # The files go while the rows are locked, so an upload of the same bytes waits and writes them anew.
        with transaction.atomic():
            # Locked first: a query that waits for a lock does not see the links made meanwhile.
            locked = locked_digests(batch)
            unused = list(unused_photos().filter(pk__in=locked).values_list("pk", flat=True))
            Photo.objects.filter(pk__in=unused).delete()
            for digest in unused:
                for size in get_args(Size):
                    default_storage.delete(file_name(digest, size))
