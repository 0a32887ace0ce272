"""The train stage: fairseq's trainer under one stopping rule."""

import gc
import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import torch

from tstbt import progress
from tstbt.config.method import Curve, Training
from tstbt.config.specs import TrainSpec, Workspace
from tstbt.corpus import subwords
from tstbt.errors import ModelError, RunError
from tstbt.files import link, write_json, write_text
from tstbt.nmt import cpu, export, model_folder, plugin, ranks
from tstbt.nmt.checkpoints import History, load_tensors, resume, save_state, snapshot
from tstbt.nmt.mixture import Mixture
from tstbt.nmt.shortlist import write_shortlist

# Sees the curve after each validation. It may raise, to end the training.
Watcher = Callable[[Curve], None]


def should_stop(curve: Curve, training: Training) -> bool:
    reference, waited = math.inf, 0
    for point in curve:
        if point["dev_perplexity"] < reference * (1 - training.min_improvement):
            reference, waited = point["dev_perplexity"], 0
        else:
            waited += 1
    return bool(curve) and (waited >= training.patience or curve[-1]["update"] >= training.max_updates)


def _endless_batches(mixture: Mixture, spec: TrainSpec, history: History) -> Iterator[Any]:
    while True:
        for batch in mixture.batches(spec.training.batch_tokens, spec.seed, history.epoch)[history.batch :]:
            history.batch += 1
            yield batch
        history.epoch, history.batch = history.epoch + 1, 0


def _perplexity(trainer: Any, samples: list[dict[str, Any]]) -> float:
    model = trainer.get_model()
    model.eval()
    logs = [
        trainer.task.valid_step(trainer._prepare_sample(one)[0], model, trainer.get_criterion())[2] for one in samples
    ]
    return math.exp(min(50, sum(float(log["nll_loss"]) for log in logs) / sum(log["ntokens"] for log in logs)))


def _update(trainer: Any, samples: list[dict[str, Any]]) -> float | None:
    """The loss in bits for each piece, or None if fp16 overflowed and the update was skipped."""
    try:
        log = trainer.train_step(samples, raise_oom=True)
    except torch.OutOfMemoryError:
        raise RunError("Out of GPU memory. Halve `batch_tokens` and double `batches_per_update`.") from None
    except Exception as error:
        # fairseq's search for the first NaN, which follows a divergence, can itself fail.
        if isinstance(error, FloatingPointError) or isinstance(error.__context__, FloatingPointError):
            raise ModelError("Training diverged. Lower `learning_rate` or raise `warmup`.") from None
        raise
    return None if log is None else float(log["loss"])


def _keep_if_among_best(trainer: Any, history: History, count: int) -> None:
    ranked = [int(point["update"]) for point in sorted(history.curve, key=lambda point: point["dev_perplexity"])]
    history.best = {update: history.best.get(update) or snapshot(trainer.get_model()) for update in ranked[:count]}


def _fit(
    spec: TrainSpec, scratch: Path, processes: int, rank: int, watcher: Watcher | None = None
) -> tuple[History, dict[str, Any]]:
    training = spec.training
    cpu.tune_process(training.threads)
    mixture, dev = Mixture(spec.parts, spec.seed), Mixture([spec.dev], spec.seed)
    dev_samples = [plugin.as_sample(*dev.pairs(batch)) for batch in dev.batches(training.batch_tokens, 0, 0)]
    trainer = plugin.build_trainer(spec, str(scratch), rank, processes)
    if spec.start_from:
        trainer.get_model().load_state_dict(load_tensors(spec.start_from / model_folder.WEIGHTS)["model"])
    trainer.lr_step_update()
    history = resume(trainer, scratch)
    batches = _endless_batches(mixture, spec, history)

    def is_over() -> bool:
        if watcher and history.curve:
            watcher(history.curve)
        return ranks.as_rank_zero_says(should_stop(history.curve, training))

    done = trainer.get_num_updates()
    with progress.bar(
        "train (at most)", unit="updates", initial=done, total=training.max_updates, disable=rank > 0
    ) as bar:
        while not is_over():
            losses = []
            until = min(trainer.get_num_updates() + training.validate_every, training.max_updates)
            while trainer.get_num_updates() < until:
                own = list(islice(batches, training.batches_per_update))[rank::processes]
                if (loss := _update(trainer, [plugin.as_sample(*mixture.pairs(batch)) for batch in own])) is not None:
                    losses.append(loss)
                    bar.update()
            if rank == 0:
                perplexity = _perplexity(trainer, dev_samples)
                point = {"train_loss": round(sum(losses) / len(losses), 4), "dev_perplexity": round(perplexity, 5)}
                history.curve.append({"update": until, **point, "learning_rate": trainer.get_lr()})
                _keep_if_among_best(trainer, history, training.average_best)
                save_state(trainer, history, scratch)
                write_json(scratch / model_folder.CURVE, history.curve)
                bar.set_postfix(dev_perplexity=perplexity, refresh=False)
    return history, mixture.summary()


def train(spec: TrainSpec, space: Workspace, watcher: Watcher | None = None, processes: int | None = None) -> None:
    processes = processes or ranks.ranks_for(spec.training.batches_per_update)
    fit = partial(_fit, spec, space.scratch, processes)
    with ranks.other_ranks(fit, processes, space.scratch):
        history, mix = fit(0, watcher)
    # A sweep decodes next, with an allocator of its own.
    gc.collect()
    torch.cuda.empty_cache()

    best = list(history.best.values())
    # Summing in float64 returns a weight that never moved bit for bit.
    weights = {name: torch.stack([one[name] for one in best]).double().mean(0).float() for name in best[0]}
    checkpoint, dictionary = space.out / model_folder.WEIGHTS, space.out / model_folder.DICTIONARY
    export.save_checkpoint(
        plugin.parse_arguments(spec, "--distributed-world-size=1", "--nprocs-per-node=1", "--distributed-num-procs=1"),
        weights,
        checkpoint,
    )
    write_text(dictionary, plugin.dictionary_text(spec))
    export.convert(checkpoint, dictionary, dictionary, space.out)
    write_shortlist(spec, space.out)
    link(spec.subwords / subwords.MODEL, space.out / subwords.MODEL)
    model_folder.Manifest(source_language=spec.source_language, target_language=spec.target_language).save(space.out)
    write_json(space.out / model_folder.CURVE, history.curve)
    summary = {
        "updates": history.curve[-1]["update"],
        "chosen_updates": list(history.best),
        "dev_perplexity": min(point["dev_perplexity"] for point in history.curve),
        "stopped_by_limit": history.curve[-1]["update"] >= spec.training.max_updates,
    }
    write_json(space.out / model_folder.SUMMARY, summary | mix)
