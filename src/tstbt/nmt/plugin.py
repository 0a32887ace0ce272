"""fairseq's model, task, optimiser and trainer, set up from our settings."""

import argparse
import io
from functools import partial
from typing import Any

import numpy as np
import torch

import tstbt.nmt.repairs  # noqa: F401

# isort: split
from fairseq import options
from fairseq.data import Dictionary
from fairseq.dataclass.utils import convert_namespace_to_omegaconf
from fairseq.modules import FairseqDropout, MultiheadAttention
from fairseq.tasks.translation import TranslationTask
from fairseq.trainer import Trainer

from tstbt.config.specs import TrainSpec
from tstbt.corpus.subwords import EOS, PAD, UNK, load_subwords, pieces_of
from tstbt.nmt import cpu, fused_adam


class CpuTranslationTask(TranslationTask):
    dtype = torch.float32

    def build_model(self, cfg: Any, from_checkpoint: bool = False) -> Any:
        model = super().build_model(cfg, from_checkpoint)
        for module in model.modules():
            if isinstance(module, MultiheadAttention):
                module.forward = partial(cpu.attention, module)
            elif isinstance(module, FairseqDropout):
                module.forward = partial(cpu.dropout, module)
        for half in (model.encoder, model.decoder):
            half.layers[0].register_forward_pre_hook(cpu.contiguous_input)
        return model

    def _loss(self, sample: dict[str, Any], model: Any, criterion: Any) -> tuple[torch.Tensor, int, dict[str, Any]]:
        with torch.autocast("cpu", torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            features, _ = model(**sample["net_input"], features_only=True, return_all_hiddens=False)
        rows = (sample["target"].flatten() != PAD).nonzero()[:, 0]
        loss, nll = cpu.ProjectedLoss.apply(
            features.flatten(0, 1).index_select(0, rows).float(),
            model.decoder.output_projection.weight,
            sample["target"].flatten()[rows],
            criterion.eps,
            self.dtype,
        )
        size = sample["ntokens"]
        log = {"loss": loss.data, "nll_loss": nll, "ntokens": size, "nsentences": len(features), "sample_size": size}
        return loss, size, log

    def train_step(self, sample: Any, model: Any, criterion: Any, optimizer: Any, *_: Any, **__: Any) -> Any:
        loss, size, log = self._loss(sample, model, criterion)
        optimizer.backward(loss)
        return loss, size, log

    @torch.no_grad()
    def valid_step(self, sample: Any, model: Any, criterion: Any) -> Any:
        return self._loss(sample, model, criterion)


def dictionary_text(spec: TrainSpec) -> str:
    """fairseq's dict.txt. It implies the four special pieces, so the numbers stay SentencePiece's."""
    return "".join(f"{piece} 1\n" for piece in pieces_of(load_subwords(spec.subwords))[UNK + 1 :])


def model_arguments(spec: TrainSpec) -> list[str]:
    """The architecture, as options of fairseq-train."""
    training = spec.training
    arguments = ["--arch=transformer", f"--dropout={training.dropout}"]
    for half in ("encoder", "decoder"):
        arguments += [
            f"--{half}-embed-dim={training.width}",
            f"--{half}-ffn-embed-dim={training.feed_forward}",
            f"--{half}-layers={training.layers}",
            f"--{half}-attention-heads={training.heads}",
            *[f"--{half}-normalize-before"] * training.pre_norm,
        ]
    # A frozen encoder needs its own copy of the embeddings, or the decoder's would freeze with it.
    return [*arguments, "--share-decoder-input-output-embed" if spec.freeze_encoder else "--share-all-embeddings"]


def optimisation_arguments(spec: TrainSpec) -> list[str]:
    return [
        "--criterion=label_smoothed_cross_entropy",
        f"--label-smoothing={spec.training.label_smoothing}",
        "--adam-betas=(0.9, 0.98)",
        "--lr-scheduler=inverse_sqrt",
        f"--lr={spec.training.learning_rate}",
        f"--warmup-updates={spec.training.warmup}",
        f"--seed={spec.seed}",
    ]


def parse_arguments(spec: TrainSpec, *more: str) -> argparse.Namespace:
    arguments = [".", "--source-lang=source", "--target-lang=target", "--optimizer=adam"]
    return options.parse_args_and_arch(
        options.get_training_parser(), [*arguments, *model_arguments(spec), *optimisation_arguments(spec), *more]
    )


def build_trainer(spec: TrainSpec, crash_folder: str, rank: int = 0, processes: int = 1) -> Trainer:
    mixed = spec.training.precision == "auto"
    on_gpu = torch.cuda.is_available()
    if on_gpu:
        device = ["--ddp-backend=pytorch_ddp", *["--fp16"] * mixed]
    else:
        device = ["--cpu", "--ddp-backend=legacy_ddp", f"--optimizer={fused_adam.NAME}"]
    placement = [f"--distributed-world-size={processes}", f"--distributed-rank={rank}", f"--device-id={rank}"]
    cfg = convert_namespace_to_omegaconf(parse_arguments(spec, *device, *placement, f"--save-dir={crash_folder}"))
    dictionary = Dictionary.load(io.StringIO(dictionary_text(spec)))
    task = (TranslationTask if on_gpu else CpuTranslationTask)(cfg.task, dictionary, dictionary)
    if not on_gpu and mixed and cpu.has_bf16():
        task.dtype = torch.bfloat16
    torch.manual_seed(spec.seed)
    model = task.build_model(cfg.model)
    if spec.freeze_encoder:
        model.encoder.requires_grad_(False)
    return Trainer(cfg, task, model, task.build_criterion(cfg.criterion))


def as_sample(source: np.ndarray, target: np.ndarray) -> dict[str, Any]:
    """A batch as fairseq's own collater makes it: the decoder's input starts with the end mark."""
    previous = np.roll(target, 1, axis=1)
    previous[target == PAD] = PAD
    previous[:, 0] = EOS
    return {
        "ntokens": int((target != PAD).sum()),
        "net_input": {
            "src_tokens": torch.from_numpy(source),
            "src_lengths": torch.from_numpy((source != PAD).sum(1)),
            "prev_output_tokens": torch.from_numpy(previous),
        },
        "target": torch.from_numpy(target),
    }
