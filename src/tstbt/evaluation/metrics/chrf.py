"""chrF with sacreBLEU's defaults."""

from collections import Counter
from typing import Any

import numpy as np

from tstbt.evaluation.metrics.metric import Item
from tstbt.evaluation.metrics.surface import SurfaceMetric

_BETA_SQUARED = 4


def _match_counts(hypothesis: Counter[str], reference: Counter[str]) -> list[int]:
    """The counts of sacreBLEU's `_get_match_statistics`, with the loop left to built-ins."""
    shared = hypothesis.keys() & reference.keys()
    made, wanted = sum(hypothesis.values()), sum(reference.values())
    matched = len(shared)
    if made > len(hypothesis) and wanted > len(reference):
        matched += sum([min(hypothesis[gram], reference[gram]) - 1 for gram in shared if reference[gram] > 1])
    return [made if reference else 0, wanted, matched]


class Chrf(SurfaceMetric):
    label = "chrF"

    def scorer(self) -> Any:
        from sacrebleu.metrics import CHRF

        scorer = CHRF()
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
