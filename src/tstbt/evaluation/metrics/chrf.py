"""chrF with sacreBLEU's defaults."""

from collections import Counter
from typing import Any

import numpy as np

from tstbt.evaluation.metrics.metric import Item
from tstbt.evaluation.metrics.surface import SurfaceMetric

_BETA_SQUARED = 4


class _Reference:
    """A reference's n-grams of one order, arranged once for all the systems that are matched against them."""

    def __init__(self, counts: Counter[str]) -> None:
        self.total, self.grams = counts.total(), frozenset(counts)
        self.repeated = [(gram, count) for gram, count in counts.items() if count > 1]


def _match_counts(hypothesis: Counter[str], reference: _Reference) -> list[int]:
    """The counts of sacreBLEU's `_get_match_statistics`, with a loop over only the n-grams that repeat."""
    matched = len(reference.grams.intersection(hypothesis))
    for gram, wanted in reference.repeated:
        if (made := hypothesis.get(gram, 0)) > 1:
            matched += (made if made < wanted else wanted) - 1
    return [hypothesis.total() if reference.total else 0, reference.total, matched]


class Chrf(SurfaceMetric):
    label = "chrF"

    def scorer(self) -> Any:
        from sacrebleu.metrics import CHRF

        scorer = CHRF()
        extract = scorer._extract_reference_info
        scorer._extract_reference_info = lambda references: {
            "ref_ngrams": [list(map(_Reference, orders)) for orders in extract(references)["ref_ngrams"]]
        }
        scorer._get_match_statistics = _match_counts
        return scorer

    @staticmethod
    def corpus(sums: np.ndarray) -> np.ndarray:
        """sacreBLEU's formula, for thousands of resamples at once."""
        made, wanted, matched = sums[..., 0::3], sums[..., 1::3], sums[..., 2::3]
        orders = np.maximum(((made > 0) & (wanted > 0)).sum(-1), 1)
        precision, recall = ((matched / np.maximum(total, 1)).sum(-1) / orders for total in (made, wanted))
        return 100 * (1 + _BETA_SQUARED) * precision * recall / np.maximum(_BETA_SQUARED * precision + recall, 1e-30)


def similarities(lines: list[str], others: list[str], workers: int | None = None) -> np.ndarray:
    """Sentence chrF of each line against its counterpart."""
    if not lines:
        return np.zeros(0)
    items = [Item("", line, (other,)) for line, other in zip(lines, others, strict=True)]
    return Chrf.corpus(Chrf().statistics(items, workers))
