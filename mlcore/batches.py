"""Long sequences, a piece at a time."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """As `itertools.batched`, which Python 3.11 lacks. The default size fits one SQL statement."""
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch
