"""Where the results of slow work on a photo, such as its embeddings and its leaf mask, wait between uses."""

from collections.abc import Mapping, Sequence


class PhotoCache:
    """Keeps nothing; a subclass stores bytes by key and photo digest.

    A key names the computation, and so the meaning of the bytes, in at most 200 characters.
    Both methods are called from the thread that asked for the work.
    """

    def get(self, key: str, digests: Sequence[str]) -> dict[str, bytes]:
        return {}

    def put(self, key: str, results: Mapping[str, bytes]) -> None:
        pass


NO_CACHE = PhotoCache()


class MemoryCache(PhotoCache):
    """Holds results for as long as it lives, in front of a lasting cache."""

    def __init__(self, behind: PhotoCache = NO_CACHE) -> None:
        self.behind = behind
        self.results: dict[str, dict[str, bytes]] = {}

    def get(self, key: str, digests: Sequence[str]) -> dict[str, bytes]:
        held = self.results.setdefault(key, {})
        if missing := [digest for digest in digests if digest not in held]:
            held.update(self.behind.get(key, missing))
        return {digest: held[digest] for digest in digests if digest in held}

    def put(self, key: str, results: Mapping[str, bytes]) -> None:
        self.results.setdefault(key, {}).update(results)
        self.behind.put(key, results)
