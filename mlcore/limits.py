"""The largest inputs that are read. Each limit is set by an environment variable."""

import os

from mlcore.errors import Refusal

MB = 2**20
GB = 2**30


def setting(name: str, default: int) -> int:
    return whole_number(f"LEAFSCOUT_MAX_{name}", default)


def whole_number(variable: str, default: int) -> int:
    text = os.environ.get(variable, "").strip() or str(default)
    if not text.isdecimal() or int(text) == 0:
        raise Refusal(f"{variable} must be a whole number above zero, not {text!r}.")
    return int(text)


MAX_PHOTO_BYTES = setting("PHOTO_MB", 200) * MB
MAX_PHOTO_PIXELS = setting("PHOTO_MEGAPIXELS", 300) * 1_000_000
MAX_PHOTO_EDGE = setting("PHOTO_EDGE", 100_000)
MAX_DATASET_FILES = setting("DATASET_FILES", 2_000_000)
MAX_ARCHIVE_BYTES = setting("ARCHIVE_GB", 500) * GB
"""Of an archive's files once unpacked."""
MAX_EXPANSION = setting("EXPANSION", 200)
"""How many times its own size an archive may unpack to, once that is over `FREE_EXPANSION_BYTES`."""
FREE_EXPANSION_BYTES = GB
MAX_FOLDER_DEPTH = setting("FOLDER_DEPTH", 64)
MAX_TABLE_BYTES = setting("TABLE_MB", 500) * MB
