"""BLEURT through bleurt-pytorch."""

from pathlib import Path
from typing import Any

import numpy as np

from tstbt import progress
from tstbt.evaluation.metrics.learned import LearnedMetric, Triple, length_batches

_MAX_TOKENS = 512


class Bleurt(LearnedMetric):
    label = "BLEURT"
    default_model = "lucadiliello/BLEURT-20"
    package = "bleurt-pytorch"

    def load(self, folder: Path) -> Any:
        from bleurt_pytorch import BleurtForSequenceClassification, BleurtTokenizer
        from bleurt_pytorch.bleurt.tokenization_bleurt_sp import BleurtSPTokenizer

        # BLEURT-20 and its distillations use SentencePiece; the earlier checkpoints use WordPiece.
        self._tokenizer = (BleurtTokenizer if (folder / "vocab.txt").exists() else BleurtSPTokenizer).from_pretrained(
            folder
        )
        model, report = BleurtForSequenceClassification.from_pretrained(folder, output_loading_info=True)
        if missing := [name for name in report["missing_keys"] if not name.endswith("_ids")]:
            raise ValueError(f"the checkpoint lacks {len(missing)} weights, such as {missing[0]}")
        return model

    def predict(self, triples: list[Triple]) -> tuple[np.ndarray, np.ndarray]:
        model = self.model
        tokenizer = self._tokenizer
        pairs = list(dict.fromkeys((reference, hypothesis) for _, hypothesis, reference in triples))
        # The tokenizer is slow, and a reference recurs for every system.
        ids = {text: tokenizer.encode(text, add_special_tokens=False, verbose=False) for text in set().union(*pairs)}
        encoded = [
            tokenizer.prepare_for_model(
                ids[reference],
                ids[hypothesis],
                truncation="longest_first",
                max_length=_MAX_TOKENS,
                return_token_type_ids=True,
            )
            for reference, hypothesis in pairs
        ]
        scores: dict[tuple[str, str], float] = {}
        batches = list(length_batches([len(one["input_ids"]) for one in encoded], model.device.type == "cuda"))
        for rows in progress.bar("BLEURT", batches, unit="batches"):
            inputs = tokenizer.pad([encoded[row] for row in rows], return_tensors="pt").to(model.device)
            scores.update(zip((pairs[row] for row in rows), model(**inputs).logits.flatten().tolist(), strict=True))
        room = _MAX_TOKENS - tokenizer.num_special_tokens_to_add(pair=True)
        return (
            np.array([scores[reference, hypothesis] for _, hypothesis, reference in triples]),
            np.array([len(ids[reference]) + len(ids[hypothesis]) > room for _, hypothesis, reference in triples]),
        )
