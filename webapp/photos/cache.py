"""Embeddings kept in the database, where every worker finds them."""

from collections.abc import Mapping, Sequence

import numpy as np
from django.db import transaction

from mlcore.batches import batched
from mlcore.embeddings.cache import VectorCache
from webapp.photos.models import Embedding, locked_digests


class StoredVectors(VectorCache):
    def get(self, key: str, digests: Sequence[str]) -> dict[str, np.ndarray]:
        rows = Embedding.objects.filter(key=key).values_list("photo", "vector")
        return {
            digest: np.frombuffer(vector, "<f2")
            for batch in batched(digests)
            for digest, vector in rows.filter(photo__in=batch)
        }

    def put(self, key: str, vectors: Mapping[str, np.ndarray]) -> None:
        """Keeps nothing of a photo that is not stored, or was deleted meanwhile."""
        for batch in batched(vectors):
            with transaction.atomic():
                stored = locked_digests(batch)
                rows = [
                    Embedding(photo_id=d, key=key, vector=vectors[d].astype("<f2").tobytes()) for d in stored
                ]
                Embedding.objects.bulk_create(rows, ignore_conflicts=True)
