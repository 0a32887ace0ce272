"""`tstbt run`: independent stages at once. Each goes through `dvc repro`, so dvc.lock stays DVC's own work."""

import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import psutil
from filelock import FileLock, Timeout

from tstbt import hardware, progress
from tstbt.config import specs
from tstbt.config.base import unknown_name
from tstbt.errors import RunError
from tstbt.pipeline import layout
from tstbt.pipeline.dvc_access import dvc_command, dvc_status, environment, tidy_lock_file
from tstbt.pipeline.plan import Plan
from tstbt.pipeline.stages import Stage

_SLURM_JOBS = 16


def dependencies(plan: Plan) -> dict[str, set[str]]:
    made = plan.stages.producers() | {layout.record_file(name): stage for name, stage in plan.stages.by_name.items()}
    return {
        name: {made[path].name for path in stage.spec.inputs() if path in made}
        for name, stage in plan.stages.by_name.items()
    }


def with_descendants(names: set[str], needs: dict[str, set[str]]) -> set[str]:
    found = set(names)
    for name, parents in needs.items():
        if parents & found:
            found.add(name)
    return found


def _with_ancestors(names: set[str], needs: dict[str, set[str]]) -> set[str]:
    found = set(names)
    for name in reversed(needs):
        if name in found:
            found |= needs[name]
    return found


def _urgency(plan: Plan, needs: dict[str, set[str]]) -> dict[str, int]:
    """The longest chain of work that waits on each stage."""
    chain = dict.fromkeys(needs, 0)
    for name in reversed(needs):
        chain[name] += 10 if isinstance(plan.stages.by_name[name].spec, specs.TrainSpec | specs.SweepSpec) else 1
        for parent in needs[name]:
            chain[parent] = max(chain[parent], chain[name])
    return chain


@dataclass
class _Running:
    stage: Stage
    gpus: list[str]
    process: "subprocess.Popen[bytes]"
    started: float


class _Pool:
    def __init__(self, jobs: int, gpus: list[str]) -> None:
        self.running: list[_Running] = []
        self._jobs, self._free_gpus = jobs, gpus
        self._gpus_each = max(1, len(gpus) // jobs) if gpus else 0

    def try_start(self, stage: Stage) -> bool:
        wanted = self._gpus_each if stage.spec.uses_gpu else 0
        if len(self.running) >= self._jobs or wanted > len(self._free_gpus):
            return False
        gpus = [self._free_gpus.pop() for _ in range(wanted)]
        variables = environment() | {hardware.CORES_VARIABLE: str(max(1, hardware.cores() // self._jobs))}
        if self._gpus_each:
            variables["CUDA_VISIBLE_DEVICES"] = ",".join(gpus)
        # DVC's narration is dropped; its errors and the stage's own messages come on standard error.
        command = dvc_command("repro", "--single-item", stage.name)
        process = subprocess.Popen(command, env=variables, stdout=subprocess.DEVNULL, stdin=subprocess.DEVNULL)
        self.running.append(_Running(stage, gpus, process, time.monotonic()))
        return True

    def wait_for_one(self) -> _Running:
        while True:
            for one in self.running:
                if one.process.poll() is not None:
                    self.running.remove(one)
                    self._free_gpus += one.gpus
                    return one
            time.sleep(0.05)

    def stop(self) -> None:
        """DVC ignores Ctrl-C while a stage runs, so the signal goes to the workers beneath it."""
        for one in self.running:
            try:
                family = psutil.Process(one.process.pid).children(recursive=True)
                for process in family or [one.process]:
                    process.send_signal(signal.SIGINT)
            except psutil.NoSuchProcess:
                continue
        for one in self.running:
            one.process.wait()


@contextmanager
def _only_run() -> Iterator[None]:
    try:
        lock = FileLock(f"{layout.scratch_root()}.run").acquire(blocking=False)
    except Timeout:
        raise RunError(
            "Another `tstbt run` is working on this experiment. `tstbt status` shows how far it is."
        ) from None
    with lock:
        yield


def _run_stages(plan: Plan, waiting: set[str], jobs: int) -> list[str]:
    """The stages that failed. Those that do not depend on a failed one still run."""
    needs = dependencies(plan)
    urgency, total, failed = _urgency(plan, needs), len(waiting), []
    pool = _Pool(jobs, hardware.gpu_names() if plan.params.execution.executor == "local" else [])
    try:
        while waiting or pool.running:
            unfinished = waiting | {one.stage.name for one in pool.running}
            for name in sorted(waiting, key=lambda name: (-urgency[name], name)):
                if not needs[name] & unfinished and pool.try_start(plan.stages.by_name[name]):
                    waiting.remove(name)
            one = pool.wait_for_one()
            if one.process.returncode:
                failed.append(one.stage.name)
                waiting -= with_descendants({one.stage.name}, needs)
            outcome = "FAILED" if one.process.returncode else f"{time.monotonic() - one.started:.0f} s"
            progress.say(f"[{total - len(waiting) - len(pool.running)}/{total}] {one.stage.name}: {outcome}")
    finally:
        pool.stop()
    return failed


def _default_jobs(plan: Plan) -> int:
    if plan.params.execution.executor == "slurm":
        return _SLURM_JOBS
    if gpus := hardware.gpus():
        return max(1, gpus // plan.params.training_with({}).batches_per_update)
    return max(1, hardware.cores() // plan.params.training_with({}).threads)


def run(jobs: int | None, targets: list[str] | None = None) -> None:
    """Bring the experiment in the current folder up to date, or only `targets` and what they need."""
    with _only_run():
        Plan.load(look_for_weights=False).write_dvc_file()
        planned = subprocess.run(
            dvc_command("repro", "--single-item", "plan"), env=environment(), stdout=subprocess.DEVNULL, check=False
        )
        if planned.returncode:
            raise RunError("The plan failed, so nothing was run.")
        plan = Plan.load(look_for_weights=False)
        needs = dependencies(plan)
        for target in set(targets or []) - set(needs):
            raise RunError(unknown_name("stage", target, list(needs)))
        stale = set(dvc_status()) & set(needs)
        waiting = with_descendants(stale, needs) & _with_ancestors(set(targets or needs), needs)
        failed = _run_stages(plan, waiting, jobs or _default_jobs(plan))
        tidy_lock_file(["plan", *needs])
    if failed:
        raise RunError(f"Failed: {', '.join(failed)}. Finished stages are kept, and the next run resumes the rest.")
