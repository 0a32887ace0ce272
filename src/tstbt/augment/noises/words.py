"""A block of lines as words, which is what a noise changes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Words(NamedTuple):
    """For each word: its line, and the start and number of its pieces. A start of `BLANK` is the filler."""

    line: np.ndarray
    start: np.ndarray
    size: np.ndarray

    def take(self, selection: np.ndarray) -> "Words":
        return Words(*(column[selection] for column in self))


BLANK = -1


@dataclass(frozen=True)
class Noise:
    apply: Callable[[Words, float, np.random.Generator], Words]
    default: float
    maximum: float = 1
