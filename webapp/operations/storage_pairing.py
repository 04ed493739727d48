"""Keeping a database with its own files.

With the wrong pair, uploads would land where no other machine finds them, and deleting a photo could
take it from another database. So the storage names the database that owns it.
"""

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import Storage, default_storage
from django.utils.translation import gettext as _

from mlcore.errors import Refusal
from webapp.operations.models import Installation
from webapp.photos.models import Photo, file_name

MARK = "installation"


def storage_name() -> str:
    return f"s3://{settings.S3_BUCKET}" if settings.S3_BUCKET else str(settings.MEDIA_ROOT)


def owner_of(storage: Storage) -> str | None:
    try:
        with storage.open(MARK) as file:
            return file.read().decode()
    except FileNotFoundError:
        return None


def claim_storage() -> None:
    """Mark storage that is new, and refuse any that does not go with this database."""
    identity, owner = str(Installation.get().identity), owner_of(default_storage)
    if owner == identity:
        return
    if owner is not None:
        cause = _(
            "The files in %s belong to another database. Check DATABASE_URL and LEAFSCOUT_S3_BUCKET, "
            "or start afresh in an empty home."
        )
        raise Refusal(cause % storage_name())
    digests = Photo.objects.values_list("pk", flat=True)[:20]
    if digests and not any(default_storage.exists(file_name(digest, "original")) for digest in digests):
        raise Refusal(
            _("The photos are not in %s. Check LEAFSCOUT_HOME and LEAFSCOUT_S3_BUCKET.") % storage_name()
        )
    mark_storage()


def mark_storage() -> None:
    identity = Installation.objects.values_list("identity", flat=True).get()
    default_storage.save(MARK, ContentFile(str(identity).encode()))
