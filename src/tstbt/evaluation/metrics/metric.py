"""What a metric provides: statistics for each segment, and a score from their sum.

Splits and resampling only add up statistics, so nothing is ever scored twice.
"""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from tstbt.config.specs import Weights


class Item(NamedTuple):
    source: str
    hypothesis: str
    references: tuple[str, ...]


class Metric(ABC):
    label: ClassVar[str]
    # The pretrained model that the paper uses, for a metric that needs one.
    default_model: ClassVar[str | None] = None
    # The column that marks segments which the model had to cut.
    cut_column: ClassVar[int | None] = None

    def __init__(self, language: str = "", weights: Weights | None = None, folder: Path | None = None) -> None:
        self.language, self.weights, self.folder = language, weights, folder

    @abstractmethod
    def statistics(self, items: list[Item]) -> np.ndarray:
        """One row for each item."""

    @staticmethod
    @abstractmethod
    def corpus(sums: np.ndarray) -> np.ndarray:
        """Scores from summed statistics, which lie along the last axis. Higher is better."""

    @classmethod
    def segments(cls, statistics: np.ndarray) -> np.ndarray:
        """The score of each segment alone."""
        return cls.corpus(statistics)

    @abstractmethod
    def signature(self, references: int | None) -> str:
        """`references` is None when their number varies."""
