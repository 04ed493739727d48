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
