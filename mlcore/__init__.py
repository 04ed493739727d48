"""Photos in, models and predictions out. Importing this package does not import torch."""

from typing import TYPE_CHECKING, Any

from mlcore.errors import PhotoError

if TYPE_CHECKING:
    from mlcore.images.decoding import read_photo

__all__ = ["PhotoError", "read_photo"]


def __getattr__(name: str) -> Any:
    # The command line imports this package for its errors, and its help must not wait for the decoders.
    if name == "read_photo":
        from mlcore.images.decoding import read_photo

        return read_photo
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
