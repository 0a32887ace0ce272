"""The sweep stage. A running trial holds a file lock, so a killed one is known at once and resumes."""

import multiprocessing
import os
import shutil
import time
import warnings
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import optuna
from filelock import FileLock, Timeout
from optuna.trial import TrialState

from tstbt import hardware, progress
from tstbt.config.method import Curve
from tstbt.config.specs import SweepSpec, Workspace
from tstbt.corpus.held_out import HeldOut, load_sets
from tstbt.errors import ModelError, RunError, SettingsError, WeightsUnavailableError
from tstbt.evaluation.metrics.metric import Metric
from tstbt.evaluation.scoring import load_metric, score
from tstbt.files import write_json
from tstbt.nmt.decoding import Translator
from tstbt.nmt.training import should_stop, train
from tstbt.processes import end_with_parent
from tstbt.sweep import points, space, storage
from tstbt.sweep.pruning import LagPruner


class Search:
    """One worker's hold on a study."""

    def __init__(self, spec: SweepSpec, workspace: Workspace) -> None:
        self.spec, self.scratch = spec, workspace.scratch
        self.space, self.current = space.resolve(spec)
        (dev,) = load_sets(spec.dev).values()
        rows = dev.splits().get(spec.objective.split)
        if rows is None:
            raise SettingsError(f"The dev set has no {spec.objective.split} half: {dev.explain_splits()}.")
        self.dev = HeldOut([dev.segments[row] for row in rows], dev.languages)
        self.metric: Metric | None = None
        if spec.objective.metric != "perplexity":
            self.metric = load_metric(spec.objective.metric, dev.languages.target, spec.weights)
        pruner = LagPruner(spec.base.training.warmup) if spec.prune else optuna.pruners.NopPruner()
        name = f"{spec.name}-{workspace.key[:8]}"
        self.study = storage.open_study(workspace.project, name, maximise=bool(self.metric), pruner=pruner)

    def _folder(self, number: int) -> Path:
        return self.scratch / f"trial-{number}"

    def _has_budget(self, trials: list[optuna.trial.FrozenTrial]) -> bool:
        budget = self.spec.budget
        minutes = sum(trial.user_attrs.get("seconds", 0) for trial in trials) / 60
        return len(trials) < (budget.trials or float("inf")) and minutes < (budget.minutes or float("inf"))

    def _claim(self) -> tuple[optuna.Trial, FileLock] | None:
        """An abandoned trial if there is one, or else a new one."""
        with FileLock(self.scratch / "claim.lock"), warnings.catch_warnings(action="ignore"):
            trials = self.study.get_trials(deepcopy=False)
            for running in (trial for trial in trials if trial.state == TrialState.RUNNING):
                with suppress(Timeout):
                    lock = FileLock(self._folder(running.number).with_suffix(".lock"))
                    lock.acquire(blocking=False)
                    # It may have finished between our look at it and our getting its lock.
                    if not self.study.trials[running.number].state.is_finished():
                        return optuna.Trial(self.study, running._trial_id), lock
                    lock.release()
            first = trials[0].user_attrs["point"] if trials else self.current
            if not any(trial.state == TrialState.WAITING for trial in trials):
                point = space.next_point(self.study, self.spec, self.space, first) if self._has_budget(trials) else None
                if point is None:
                    return None
                self.study.enqueue_trial(point, {"point": point})
            trial = self.study.ask(space.distributions(self.space, first))
            lock = FileLock(self._folder(trial.number).with_suffix(".lock"))
            lock.acquire()
            return trial, lock

    def _claims(self) -> Iterator[optuna.Trial]:
        while claimed := self._claim():
            trial, lock = claimed
            try:
                yield trial
            finally:
                lock.release()

    def _objective(self, trial: optuna.Trial) -> float:
        spec = points.apply(self.spec.base, trial.user_attrs["point"])
        folder = self._folder(trial.number)
        workspace = Workspace(folder / "model", folder)
        workspace.out.mkdir(parents=True, exist_ok=True)
        started = time.monotonic() - trial.user_attrs.get("seconds", 0)

        def watch(curve: Curve) -> None:
            trial.set_user_attr("curve", curve)
            trial.set_user_attr("seconds", round(time.monotonic() - started, 1))
            with warnings.catch_warnings(action="ignore"):
                # Optuna wants intermediate values to improve in the study's direction.
                trial.report(curve[-1]["dev_perplexity"] * (-1 if self.metric else 1), int(curve[-1]["update"]))
            if not should_stop(curve, spec.training) and trial.should_prune():
                raise optuna.TrialPruned

        train(spec, workspace, watch, processes=1)
        if self.metric is None:
            return min(point["dev_perplexity"] for point in trial.user_attrs["curve"])
        lines = Translator(workspace.out, self.spec.search).translate(self.dev.sources).lines
        return float(self.metric.corpus(score(self.metric, self.dev, [lines]).statistics[0].sum(0)))

    def work(self) -> None:
        for trial in self._claims():
            try:
                outcome = f"{self.study.tell(trial, self._objective(trial)).value:.2f}"
            except optuna.TrialPruned:
                outcome = self.study.tell(trial, state=TrialState.PRUNED).state.name.lower()
            except (ModelError, SettingsError) as error:
                # Divergence or an impossible combination is this point's fault; missing weights are not.
                if isinstance(error, WeightsUnavailableError):
                    raise
                self.study.tell(trial, state=TrialState.FAIL)
                outcome = f"failed. {error}"
            progress.say(f"Trial {trial.number} {trial.user_attrs['point']}: {outcome}")
            shutil.rmtree(self._folder(trial.number), ignore_errors=True)


def _work_in_child(spec: SweepSpec, workspace: Workspace, variables: dict[str, str]) -> None:
    end_with_parent()
    os.environ.update(variables)
    Search(spec, workspace).work()


def _work_in_parallel(study: optuna.Study, spec: SweepSpec, workspace: Workspace, workers: int) -> None:
    gpus = hardware.gpu_names()
    children = []
    for number in range(workers):
        variables = {hardware.CORES_VARIABLE: str(max(1, hardware.cores() // workers))}
        variables |= {"CUDA_VISIBLE_DEVICES": gpus[number % len(gpus)]} if gpus else {}
        children.append(
            multiprocessing.get_context("spawn").Process(target=_work_in_child, args=(spec, workspace, variables))
        )
    try:
        for child in children:
            child.start()
        # What the workers print goes to the log.
        with progress.bar("sweep", total=spec.budget.trials, unit="trials", miniters=0, smoothing=0) as bar:
            while working := [child for child in children if child.is_alive()]:
                working[0].join(timeout=2)
                bar.update(sum(trial.state.is_finished() for trial in study.get_trials(deepcopy=False)) - bar.n)
    finally:
        for child in children:
            child.kill()


def run_sweep(spec: SweepSpec, workspace: Workspace) -> None:
    search = Search(spec, workspace)
    fitting = hardware.gpus() or hardware.cores() // spec.base.training.threads
    workers = min(int(os.environ.get(hardware.TRIAL_WORKERS_VARIABLE) or fitting), spec.budget.trials or 10**6)
    if workers > 1:
        _work_in_parallel(search.study, spec, workspace, workers)
    # This also finishes, or fails loudly on, any trial whose worker died.
    search.work()
    if not search.study.get_trials(states=[TrialState.COMPLETE]):
        raise RunError("No trial of the sweep was completed.")
    half = "" if spec.objective.split == "all" else f" {spec.objective.split}"
    name = search.metric.label if search.metric else "perplexity"
    write_json(workspace.out / "study.json", storage.export(search.study, f"dev{half} {name}"))
