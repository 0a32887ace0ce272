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
            return BLEU(trg_lang=base_language(self.language))
        except RuntimeError as error:
            # The Japanese and Korean tokenisers are extras, and sacreBLEU's message names the one to install.
            raise SettingsError(" ".join(str(error).split())) from None

    @staticmethod
    def corpus(sums: np.ndarray) -> np.ndarray:
        """sacreBLEU's formula, with its exponential smoothing, for thousands of resamples at once."""
        length, reference_length, matches, totals = sums[..., 0], sums[..., 1], sums[..., 2:6], sums[..., 6:10]
        unmatched = matches == 0
        smoothed = np.where(unmatched, 0.5 ** np.cumsum(unmatched, -1), matches)
        brevity = np.minimum(0, 1 - reference_length / np.maximum(length, 1))
        score = 100 * np.exp(brevity + np.log(smoothed / np.maximum(totals, 1)).mean(-1))
        return np.where((totals == 0).any(-1) | unmatched.all(-1), 0, score)
