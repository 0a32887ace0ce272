"""Metrics whose segment statistics come from sacreBLEU."""

import multiprocessing
from abc import abstractmethod
from concurrent.futures import ProcessPoolExecutor
from itertools import groupby
from typing import Any

import numpy as np

from tstbt import hardware
from tstbt.evaluation.metrics.metric import Item, Metric
from tstbt.processes import end_with_parent

_ITEMS_PER_TASK = 2000


class SurfaceMetric(Metric):
    @abstractmethod
    def scorer(self) -> Any:
        """The sacreBLEU object."""

    def _serial_statistics(self, items: list[Item]) -> np.ndarray:
        scorer = self.scorer()
        rows = []
        for references, group in groupby(items, lambda item: item.references):
            known = scorer._extract_reference_info([scorer._preprocess_segment(text) for text in references])
            rows += [scorer._compute_segment_statistics(scorer._preprocess_segment(i.hypothesis), known) for i in group]
        return np.array(rows, np.float64)

    def statistics(self, items: list[Item], workers: int | None = None) -> np.ndarray:
        """Neighbours with the same references share the work on them."""
        tasks = [items[start : start + _ITEMS_PER_TASK] for start in range(0, len(items), _ITEMS_PER_TASK)]
        workers = min(workers or hardware.cores(), len(tasks) // 2)
        if workers < 2:
            return self._serial_statistics(items)
        self.scorer()
        with ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), end_with_parent) as pool:
            return np.concatenate(list(pool.map(self._serial_statistics, tasks)))

    def signature(self, references: int | None) -> str:
        scorer = self.scorer()
        scorer.num_refs = references or -1
        return str(scorer.get_signature())
