"""BLEU with sacreBLEU's defaults."""

from typing import Any

import numpy as np

from tstbt.corpus.segment import base_language
from tstbt.errors import SettingsError
from tstbt.evaluation.metrics.surface import SurfaceMetric


class Bleu(SurfaceMetric):
    label = "BLEU"

    def scorer(self) -> Any:
        from sacrebleu.metrics import BLEU

        try:
            scorer = BLEU(trg_lang=base_language(self.language))
        except RuntimeError as error:
            # The Japanese and Korean tokenisers are extras, and sacreBLEU's message names the one to install.
            raise SettingsError(" ".join(str(error).split())) from None
        if scorer.tokenizer_signature == "13a":
            # No rule of 13a looks across a space, and its cache hits far more often on words than on lines.
            tokenise = scorer.tokenizer
            scorer.tokenizer = lambda line: " ".join(map(tokenise, line.split()))
        return scorer

    @staticmethod
    def corpus(sums: np.ndarray) -> np.ndarray:
        return np.where((sums[..., 6:10] == 0).any(-1), 0, Bleu.segments(sums))

    @classmethod
    def segments(cls, statistics: np.ndarray) -> np.ndarray:
        """sacreBLEU's formula, with exponential smoothing, over the orders that the output is long enough for."""
        length, reference_length = statistics[..., 0], statistics[..., 1]
        matches, totals = statistics[..., 2:6], statistics[..., 6:10]
        unmatched, possible = matches == 0, totals > 0
        smoothed = np.where(unmatched, 0.5 ** np.cumsum(unmatched, -1), matches)
        precision = (np.log(smoothed / np.maximum(totals, 1)) * possible).sum(-1) / np.maximum(possible.sum(-1), 1)
        brevity = np.minimum(0, 1 - reference_length / np.maximum(length, 1))
        return np.where(unmatched.all(-1), 0, 100 * np.exp(brevity + precision))
