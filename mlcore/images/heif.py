"""Whether a HEIF file is whole. libheif leaves the missing tiles of a cut one blank, and reports nothing."""

import os
from typing import IO

MAX_BOXES = 1000


def is_cut_short(stream: IO[bytes]) -> bool:
    """Whether a box of picture data claims to reach past the end of the file."""
    end, start = stream.seek(0, os.SEEK_END), 0
    for _ in range(MAX_BOXES):
        stream.seek(start)
        header = stream.read(16)
        size = int.from_bytes(header[:4])
        if size == 1:
            size = int.from_bytes(header[8:])
        if size < 8:  # The end of the file, or a last box that runs to it.
            break
        start += size
        if start > end:
            # Phones append data of their own, which need not be a box.
            return header[4:8] == b"mdat"
    return False
