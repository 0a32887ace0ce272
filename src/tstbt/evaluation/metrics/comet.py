"""COMET through unbabel-comet, embedding each distinct string once."""

from pathlib import Path
from typing import Any

import numpy as np

from tstbt import progress
from tstbt.evaluation.metrics.learned import LearnedMetric, Triple, length_batches

_ESTIMATES_PER_BATCH = 2048


class Comet(LearnedMetric):
    label = "COMET"
    default_model = "Unbabel/wmt20-comet-da"
    package = "unbabel-comet"

    def load(self, folder: Path) -> Any:
        import torch
        from comet import load_from_checkpoint
        from pytorch_lightning.callbacks import EarlyStopping, ModelCheckpoint

        checkpoint = folder / "checkpoints" / "model.ckpt"
        # Lightning 1.3 used the callback classes themselves as keys.
        with torch.serialization.safe_globals([ModelCheckpoint, EarlyStopping]):
            stored = set(torch.load(checkpoint, map_location="meta", weights_only=True)["state_dict"])
            model = load_from_checkpoint(str(checkpoint))
        # COMET loads without `strict`, which would leave a missing weight random.
        if missing := sorted({name for name, _ in model.named_parameters()} - stored):
            raise ValueError(f"the checkpoint lacks {len(missing)} weights, such as {missing[0]}")
        return model

    def _embed(self, encoded: list[list[int]]) -> Any:
        import torch

        device, pad = self.model.device, self.model.encoder.tokenizer.pad_token_id
        batches = list(length_batches(list(map(len, encoded)), device.type == "cuda"))
        parts = []
        for rows in progress.bar("COMET", batches, unit="batches"):
            lengths = np.array([len(encoded[row]) for row in rows])
            mask = np.arange(lengths.max()) < lengths[:, None]
            ids = np.full(mask.shape, pad)
            ids[mask] = np.concatenate([encoded[row] for row in rows])
            inputs = (torch.as_tensor(array, dtype=torch.long, device=device) for array in (ids, mask))
            parts.append(self.model.compute_sentence_embedding(*inputs))
        return torch.cat(parts)[np.argsort(np.concatenate(batches))]

    def predict(self, triples: list[Triple]) -> tuple[np.ndarray, np.ndarray]:
        from comet.models import RegressionMetric

        numbers = {text: n for n, text in enumerate(dict.fromkeys(text for triple in triples for text in triple))}
        rows = np.array([[numbers[text] for text in triple] for triple in triples])
        limit = self.model.encoder.max_positions - 2
        encoded = self.model.encoder.tokenizer(list(numbers), verbose=False).input_ids
        cut = np.array([len(ids) > limit for ids in encoded])[rows].any(1)
        if type(self.model) is not RegressionMetric:
            # Other kinds of COMET read the three texts together, or have no reference.
            samples = [{"src": source, "mt": hypothesis, "ref": reference} for source, hypothesis, reference in triples]
            gpus = int(self.model.device.type == "cuda")
            return np.array(self.model.predict(samples, gpus=gpus, progress_bar=False, num_workers=0).scores), cut
        # Cut as the tokenizer would, keeping the end mark.
        embeddings = self._embed([ids[:-1][: limit - 1] + ids[-1:] for ids in encoded])
        batches = np.array_split(rows, -(-len(rows) // _ESTIMATES_PER_BATCH))
        scores = [self.model.estimate(*(embeddings[column] for column in batch.T)).score.cpu() for batch in batches]
        return np.concatenate(scores), cut
