"""The Nature/MT classifier of one language: a pretrained encoder, fine-tuned with transformers."""

from pathlib import Path
from typing import Any

import numpy as np

from tstbt import progress
from tstbt.config.analysis import Classifier
from tstbt.config.specs import ClassifierSpec, Workspace
from tstbt.errors import DataError, WeightsUnavailableError
from tstbt.evaluation.weights import doing_without, locate
from tstbt.files import write_json, write_lines

MACHINE, NATURE = 0, 1
HELD_OUT = "held-out-natural.txt"
_MAX_TOKENS = 128
_UPDATES_PER_CHECKPOINT = 2000


class _Lines:
    """Any line of a file, without the text in memory."""

    def __init__(self, path: Path) -> None:
        self._bytes = np.memmap(path, np.uint8, "r")
        starts = range(0, len(self._bytes), 1 << 24)
        self._ends = np.concatenate(
            [np.flatnonzero(self._bytes[at : at + (1 << 24)] == ord("\n")) + at for at in starts]
        )

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, row: int) -> str:
        return self._bytes[self._ends[row - 1] + 1 if row else 0 : self._ends[row]].tobytes().decode()


class StyleClassifier:
    def __init__(self, folder: Path, layers: int | None = None) -> None:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        options = {"id2label": {MACHINE: "MT", NATURE: "Nature"}} | ({"num_hidden_layers": layers} if layers else {})
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        self.model = AutoModelForSequenceClassification.from_pretrained(folder, **options)
        self.model.to("cuda" if torch.cuda.is_available() else "cpu")

    def encode(self, lines: list[str]) -> Any:
        inputs = self.tokenizer(lines, padding=True, truncation=True, max_length=_MAX_TOKENS, return_tensors="pt")
        return inputs.to(self.model.device)

    def mixed_precision(self) -> Any:
        import torch

        from tstbt.nmt.cpu import has_bf16

        device = self.model.device.type
        return torch.autocast(
            device, torch.bfloat16, torch.cuda.is_bf16_supported() if device == "cuda" else has_bf16()
        )

    def nature_share(self, lines: list[str]) -> float:
        """The percentage of lines that look natural."""
        import torch

        self.model.eval()
        ordered = sorted(lines, key=len)
        with torch.no_grad(), self.mixed_precision():
            logits = [self.model(**self.encode(ordered[at : at + 64])).logits for at in range(0, len(ordered), 64)]
        return 100 * (torch.cat(logits).argmax(1) == NATURE).float().mean().item()


def _fine_tune(
    classifier: StyleClassifier, texts: list[_Lines], rows: list[np.ndarray], spec: ClassifierSpec, state_file: Path
) -> None:
    import torch

    from tstbt.nmt.checkpoints import load_tensors, save_tensors

    settings: Classifier = spec.settings
    model = classifier.model.train()
    model.get_input_embeddings().requires_grad_(not settings.freeze_embeddings)
    optimiser = torch.optim.AdamW(
        [p for p in model.parameters() if p.requires_grad], settings.learning_rate, fused=True
    )
    rng = np.random.default_rng(spec.seed)
    order = np.concatenate([rng.permutation(2 * len(rows[0])) for _ in range(settings.epochs)])
    updates, done = -(-len(order) // settings.batch_size), 0
    if state_file.exists():
        state = load_tensors(state_file)
        model.load_state_dict(state["model"])
        optimiser.load_state_dict(state["optimiser"])
        done = state["updates"]
    for update in progress.bar("fine-tune", range(done, updates), unit="updates"):
        torch.manual_seed(spec.seed + update)
        batch = order[update * settings.batch_size : (update + 1) * settings.batch_size]
        labels = batch % 2
        inputs = classifier.encode([texts[label][rows[label][n // 2]] for n, label in zip(batch, labels, strict=True)])
        with classifier.mixed_precision():
            loss = model(**inputs, labels=torch.from_numpy(labels).to(model.device)).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        warm_up, decay = (update + 1) / (0.06 * updates), (updates - update) / (0.94 * updates)
        optimiser.param_groups[0]["lr"] = settings.learning_rate * min(1, warm_up, decay)
        optimiser.step()
        optimiser.zero_grad()
        if (update + 1) % _UPDATES_PER_CHECKPOINT == 0:
            save_tensors(
                {"model": model.state_dict(), "optimiser": optimiser.state_dict(), "updates": update + 1}, state_file
            )


def train_classifier(spec: ClassifierSpec, space: Workspace) -> None:
    settings, rng = spec.settings, np.random.default_rng(spec.seed)
    texts = [_Lines(spec.machine.file()), _Lines(spec.natural.file())]
    available = min(map(len, texts))
    held_out = min(settings.held_out, available // 5)
    if not held_out:
        raise DataError(f"The classifier needs at least 5 lines of each kind, and has {available}.")
    size = min(available, held_out + settings.examples)
    rows = [rng.choice(len(lines), size, replace=False) for lines in texts]
    unseen = [[lines[row] for row in chosen[:held_out]] for lines, chosen in zip(texts, rows, strict=True)]
    write_lines(space.out / HELD_OUT, unseen[NATURE])
    with doing_without(spec.weights, space.out):
        folder = locate(spec.weights.name)
        import torch

        from tstbt.nmt.cpu import tune_process

        tune_process(settings.threads)
        torch.manual_seed(spec.seed)
        try:
            classifier = StyleClassifier(folder, settings.layers)
        except (OSError, ValueError, RuntimeError) as error:
            raise WeightsUnavailableError(f"{spec.weights.name} cannot be loaded ({type(error).__name__})") from error
        _fine_tune(classifier, texts, [chosen[held_out:] for chosen in rows], spec, space.scratch / "state.pt")
        accuracy = (classifier.nature_share(unseen[NATURE]) + 100 - classifier.nature_share(unseen[MACHINE])) / 2
        classifier.model.save_pretrained(space.out)
        classifier.tokenizer.save_pretrained(space.out)
        encoder = Path(spec.weights.name).name + (f", first {settings.layers} layers" if settings.layers else "")
        sizes = {"examples": 2 * (size - held_out), "held_out": 2 * held_out}
        write_json(space.out / "accuracy.json", {"encoder": encoder, "accuracy": round(accuracy, 2)} | sizes)
