"""How sure a difference is, given the sample of test segments and, where measured, the luck of the seed."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from tstbt.evaluation.resampling import Resampled

_TIE = 1e-9


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float
    freedom: float = np.inf

    def interval(self, alpha: float) -> tuple[float, float]:
        reach = self.error * float(special.stdtrit(min(self.freedom, 1e9), 1 - alpha / 2))
        return self.value - reach, self.value + reach

    @property
    def p_value(self) -> float:
        if abs(self.value) < _TIE:
            return 1.0
        return float(2 * special.stdtr(min(self.freedom, 1e9), -abs(self.value) / max(self.error, _TIE)))


def seed_variance(values: np.ndarray, groups: list[list[int]]) -> tuple[float, int]:
    """Variance between seeds, pooled over the systems that have several, and its degrees of freedom."""
    freedom = sum(len(rows) - 1 for rows in groups)
    return (sum(float(values[rows].var()) * len(rows) for rows in groups) / freedom if freedom else 0.0), freedom


def contrast(scores: Resampled, weights: np.ndarray, seeded: list[list[int]]) -> Estimate:
    """A weighted sum of outputs. `seeded` holds the rows of each system that was trained here."""
    by_segments = float((weights @ scores.samples).var())
    pooled, pooled_freedom = seed_variance(scores.values, seeded)
    # Each system answers for its own spread. Only one with a single seed borrows that of the others.
    parts = [(float(scores.values[r].var(ddof=1) * (weights[r] ** 2).sum()), len(r) - 1) for r in seeded if len(r) > 1]
    parts.append((pooled * sum(float(weights[rows[0]]) ** 2 for rows in seeded if len(rows) == 1), pooled_freedom or 1))
    total = by_segments + sum(variance for variance, _ in parts)
    # Satterthwaite's degrees of freedom, with the bootstrap variance taken as known.
    doubt = sum(variance**2 / freedom for variance, freedom in parts)
    effective = total**2 / doubt if doubt > 1e-30 else np.inf
    return Estimate(float(weights @ scores.values), total**0.5, effective)


def paired_p_value(scores: Resampled, one: int, other: int) -> float:
    """sacreBLEU's tests, except that a tie counts against significance, so that identical systems get p = 1."""
    observed = abs(scores.values[one] - scores.values[other])
    if observed < _TIE:
        return 1.0
    if (one, other) in scores.shuffled:
        chance = np.abs(scores.shuffled[one, other])
    else:
        sizes = np.abs(scores.samples[one] - scores.samples[other])
        chance = sizes - sizes.mean()
    return float(((chance >= observed - _TIE).sum() + 1) / (len(chance) + 1))


def holm(p_values: list[float]) -> list[float]:
    order = np.argsort(p_values, kind="stable")
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    return adjusted.tolist()
