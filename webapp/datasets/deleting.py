"""Deleting items for good."""

from django.db import transaction

from webapp.batches import batched
from webapp.datasets.models import Item, ItemQuerySet, Member
from webapp.jobs.sending import enqueue
from webapp.photos.storing import release_photos

RELEASE = "datasets.release"
RELEASE_AT_ONCE = 200
RELEASE_PER_JOB = 5000


@transaction.atomic
def delete_items(*, items: ItemQuerySet) -> int:
    """Leaves tombstones in frozen versions, and frees the bytes that nothing else uses. Returns the count."""
    rows = list(items.values_list("pk", "subject", "photo"))
    for batch in batched(rows):
        Item.objects.filter(pk__in=[pk for pk, _, _ in batch]).delete()
        for subject in {subject for _, subject, _ in batch}:
            bury(subject, [digest for _, own, digest in batch if own == subject])
    release([digest for _, _, digest in rows])
    return len(rows)


def bury(subject_id: int, digests: list[str]) -> None:
    """Turn the photos into tombstones, except those that another of the subject's items still holds."""
    held = Item.objects.filter(subject=subject_id, photo__in=digests).values("photo")
    Member.objects.filter(subject=subject_id, photo__in=digests).exclude(photo__in=held).update(photo=None)


def release(digests: list[str]) -> None:
    """Removing the files of a whole dataset takes too long for a request."""
    if len(digests) <= RELEASE_AT_ONCE:
        release_photos(digests)
        return
    for batch in batched(digests, RELEASE_PER_JOB):
        enqueue(RELEASE, {"digests": batch})
