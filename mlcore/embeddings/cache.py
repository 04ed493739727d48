"""Where embeddings wait between uses."""

from collections.abc import Mapping, Sequence

import numpy as np


class VectorCache:
    """Keeps nothing; a subclass stores flat float16 vectors by embedding key and photo digest.

    A key names the weights, the preprocessing and the blocks, in at most 100 characters.
    Both methods are called from the thread that asked for the embeddings.
    """

    def get(self, key: str, digests: Sequence[str]) -> dict[str, np.ndarray]:
        return {}

    def put(self, key: str, vectors: Mapping[str, np.ndarray]) -> None:
        pass


NO_CACHE = VectorCache()


class MemoryCache(VectorCache):
    """Holds vectors for as long as it lives, in front of a lasting cache."""

    def __init__(self, behind: VectorCache = NO_CACHE) -> None:
        self.behind = behind
        self.vectors: dict[str, dict[str, np.ndarray]] = {}

    def get(self, key: str, digests: Sequence[str]) -> dict[str, np.ndarray]:
        held = self.vectors.setdefault(key, {})
        if missing := [digest for digest in digests if digest not in held]:
            held.update(self.behind.get(key, missing))
        return {digest: held[digest] for digest in digests if digest in held}

    def put(self, key: str, vectors: Mapping[str, np.ndarray]) -> None:
        self.vectors.setdefault(key, {}).update(vectors)
        self.behind.put(key, vectors)
