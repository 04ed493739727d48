"""Embeddings and leaf masks kept in the database, where every worker finds them."""

from collections.abc import Mapping, Sequence

from django.db import transaction

from mlcore.batches import batched
from mlcore.embeddings.cache import PhotoCache
from webapp.photos.models import CachedResult, locked_digests


class StoredResults(PhotoCache):
    def get(self, key: str, digests: Sequence[str]) -> dict[str, bytes]:
        rows = CachedResult.objects.filter(key=key).values_list("photo", "content")
        return {
            digest: bytes(content)
            for batch in batched(digests)
            for digest, content in rows.filter(photo__in=batch)
        }

    def put(self, key: str, results: Mapping[str, bytes]) -> None:
        """Keeps nothing of a photo that is not stored, or was deleted meanwhile."""
        for batch in batched(results):
            with transaction.atomic():
                rows = [CachedResult(photo_id=d, key=key, content=results[d]) for d in locked_digests(batch)]
                CachedResult.objects.bulk_create(rows, ignore_conflicts=True)
