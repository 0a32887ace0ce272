"""What every stage does with lines. It stands apart from the readers, so that changing one retrains nothing."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


def tidy(text: str) -> str:
    """Reduce each run of white space to one space, so that no later tool can see a line break in it."""
    # Files joined with `cat` carry byte-order marks in the middle.
    return " ".join(text.replace("\ufeff", "").split())


def blocks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    iterator = iter(items)
    while block := list(islice(iterator, size)):
        yield block
