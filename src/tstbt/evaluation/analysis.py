"""Scores and comparisons for every metric, test set and split."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tstbt.config.analysis import Statistics
from tstbt.evaluation.metrics import METRICS
from tstbt.evaluation.resampling import Resampled, combine, resample
from tstbt.evaluation.results import Results
from tstbt.evaluation.significance import Estimate, contrast, holm, paired_p_value

AVERAGE = "average"
SPLITS = ("all", "original", "reverse")


class Column(NamedTuple):
    test_set: str
    split: str
    metric: str


@dataclass(frozen=True)
class Comparison:
    delta: float
    low: float
    high: float
    p_value: float
    p_holm: float
    significant: bool


class Analysis:
    def __init__(self, results: Results, settings: Statistics) -> None:
        self.results, self.settings = results, settings
        self.notes: list[str] = []
        trained = [system.name for system in results.systems]
        self._seeded = [rows for rows in map(results.rows_of, trained) if results.outputs[rows[0]].seed is not None]
        self.has_seed_spread = any(len(rows) > 1 for rows in self._seeded)
        self.borrows_seed_spread = self.has_seed_spread and any(len(rows) == 1 for rows in self._seeded)
        self.columns = self._resample_test_sets()
        in_domain = [name for name in results.tests if name not in results.out_of_domain]
        self.headline = AVERAGE if len(in_domain) > 1 and self._add_averages(in_domain) else in_domain[0]
        self.comparisons = {column: self._compare(scores) for column, scores in self.columns.items()}

    @property
    def test_sets(self) -> list[str]:
        return list(dict.fromkeys([self.headline, *self.results.tests]))

    def _resample_test_sets(self) -> dict[Column, Resampled]:
        results = self.results
        pairs = [(results.rows_of(one)[0], results.rows_of(other)[0]) for one, other in results.pairs]
        columns: dict[Column, Resampled] = {}
        for name, test in results.tests.items():
            splits = test.splits()
            for split, rows in splits.items():
                for metric, by_set in results.scored.items():
                    if split != "all" and rows == splits["all"]:
                        columns[Column(name, split, metric)] = columns[Column(name, "all", metric)]
                        continue
                    columns[Column(name, split, metric)] = resample(
                        by_set[name].statistics[:, rows],
                        METRICS[metric].corpus,
                        by_set[name].signature,
                        [] if self.has_seed_spread else pairs,
                        self.settings,
                        seed=[zlib.crc32(name.encode()), SPLITS.index(split)],
                    )
        return columns

    def _add_averages(self, names: list[str]) -> bool:
        if any(len({by_set[name].signature for name in names}) > 1 for by_set in self.results.scored.values()):
            self.notes.append("The test sets are not averaged, because their signatures differ.")
            return False
        for split in SPLITS:
            having = [name for name in names if split in self.results.tests[name].splits()]
            if having and having != names:
                self.notes.append(f"The {split} half is averaged over {', '.join(having)} only.")
            for metric in self.results.scored if having else ():
                parts = [self.columns[Column(name, split, metric)] for name in having]
                self.columns[Column(AVERAGE, split, metric)] = combine(parts, [1 / len(parts)] * len(parts))
        return True

    def estimate(self, scores: Resampled, systems: list[str], less: list[str] | None = None) -> Estimate:
        """The mean of some systems, less the mean of others. Each system is the mean of its seeds."""
        weights = np.zeros(len(self.results.outputs))
        for sign, names in ((1, systems), (-1, less or [])):
            for rows in map(self.results.rows_of, names):
                weights[rows] += sign / len(names) / len(rows)
        return contrast(scores, weights, self._seeded)

    def _compare(self, scores: Resampled) -> dict[tuple[str, str], Comparison]:
        """Holm's correction runs over all comparisons in one column."""
        pairs, alpha = self.results.pairs, self.settings.alpha
        estimates = [self.estimate(scores, [one], [other]) for one, other in pairs]
        p_values = [
            estimate.p_value
            if self.has_seed_spread
            else paired_p_value(scores, *(self.results.rows_of(name)[0] for name in pair))
            for pair, estimate in zip(pairs, estimates, strict=True)
        ]
        return {
            pair: Comparison(estimate.value, *estimate.interval(alpha), p, corrected, corrected < alpha)
            for pair, estimate, p, corrected in zip(pairs, estimates, p_values, holm(p_values), strict=True)
        }

    def values(self, column: Column, system: str) -> np.ndarray:
        """One for each seed."""
        return self.columns[column].values[self.results.rows_of(system)]

    def interval(self, column: Column, row: int) -> tuple[float, float]:
        tail = self.settings.alpha / 2
        low, high = np.quantile(self.columns[column].samples[row], [tail, 1 - tail])
        return float(low), float(high)
