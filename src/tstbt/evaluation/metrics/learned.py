"""Metrics that are the mean of a pretrained model's segment scores, times 100."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from tstbt import hardware, progress
from tstbt.errors import WeightsUnavailableError
from tstbt.evaluation.metrics.metric import Item, Metric

Triple = tuple[str, str, str]
# Bounds the memory held by embeddings. All systems' outputs for one segment are neighbours, so little is redone.
_TRIPLES_PER_ROUND = 50_000


def length_batches(lengths: list[int], on_gpu: bool) -> Iterator[list[int]]:
    """Rows of similar length, longest first, so that little is spent on padding."""
    order = sorted(range(len(lengths)), key=lambda row: -lengths[row])
    start = 0
    while start < len(order):
        size = max(1, (16384 if on_gpu else 2048) // lengths[order[start]])
        yield order[start : start + size]
        start += size


class LearnedMetric(Metric):
    package: ClassVar[str]
    cut_column = 2

    @abstractmethod
    def load(self, folder: Path) -> Any:
        """The torch model."""

    @abstractmethod
    def predict(self, triples: list[Triple]) -> tuple[np.ndarray, np.ndarray]:
        """Unscaled scores of (source, hypothesis, reference), and whether each was cut."""

    @cached_property
    def model(self) -> Any:
        import torch

        assert self.folder and self.weights
        torch.set_num_threads(hardware.cores())
        hardware.keep_freed_memory()
        try:
            model = self.load(self.folder)
        except Exception as error:
            # A foreign checkpoint can fail in any way inside its library.
            cause = str(error).strip().partition("\n")[0].replace(str(self.folder), self.weights.name)[:200]
            raise WeightsUnavailableError(
                f"{self.weights.name} cannot be loaded ({type(error).__name__}: {cause})"
            ) from error
        return model.eval().to("cuda" if torch.cuda.is_available() else "cpu")

    def statistics(self, items: list[Item]) -> np.ndarray:
        import torch

        each = [[(item.source, item.hypothesis, reference) for reference in item.references] for item in items]
        distinct = list(dict.fromkeys(triple for triples in each for triple in triples))
        results: dict[Triple, tuple[float, bool]] = {}
        for start in progress.bar(self.label, range(0, len(distinct), _TRIPLES_PER_ROUND), unit="rounds"):
            triples = distinct[start : start + _TRIPLES_PER_ROUND]
            with torch.no_grad():
                scores, cut = self.predict(triples)
            results.update(zip(triples, zip(scores.tolist(), cut.tolist(), strict=True), strict=True))
        return np.array(
            [
                (
                    100 * sum(results[one][0] for one in triples) / len(triples),
                    1,
                    any(results[one][1] for one in triples),
                )
                for triples in each
            ]
        )

    @staticmethod
    def corpus(sums: np.ndarray) -> np.ndarray:
        return sums[..., 0] / sums[..., 1]

    def signature(self, references: int | None) -> str:
        assert self.weights and self.folder
        # A hub snapshot's folder is named after its commit.
        revision = (self.weights.digest or self.folder.name)[:12]
        model = Path(self.weights.name).name if self.weights.digest else self.weights.name
        return (
            f"nrefs:{references or 'var'}|model:{model}|revision:{revision}|precision:fp32|scale:100"
            f"|{self.package}:{version(self.package)}"
        )
