"""Running one stage from its spec file. No setting comes from params.yaml, so editing it cannot affect a stage."""

import errno
import gc
import importlib
import re
import shutil
import subprocess
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from tstbt import hardware, progress
from tstbt.config import specs
from tstbt.config.analysis import Execution
from tstbt.errors import DataError, RunError, TstbtError
from tstbt.files import content_digest, link, link_tree, read_json, value_digest, write_json
from tstbt.pipeline import layout
from tstbt.pipeline.fingerprint import fingerprint
from tstbt.pipeline.scratch import Scratch, scratches


@dataclass(frozen=True)
class Job:
    name: str
    spec: specs.Spec
    stored: dict[str, Any]
    experiment: str
    execution: Execution

    @classmethod
    def load(cls, name: str) -> "Job":
        if not layout.spec_file(name).exists():
            raise RunError(f"Stage '{name}' has no spec. Run `dvc repro` or `tstbt plan` first.")
        stored, options = read_json(layout.spec_file(name)), read_json(layout.RUN_OPTIONS)
        spec = getattr(specs, stored["kind"]).model_validate(stored["spec"] | options["hints"].get(name, {}))
        job = cls(name, spec, stored, options["experiment"], Execution(**options["execution"]))
        job.require_same_code()
        return job

    def require_same_code(self) -> None:
        if fingerprint(self.spec.function.partition(":")[0]) != self.stored["code"]:
            raise RunError(f"The code of stage '{self.name}' has changed since the plan was made. Run again.")

    @property
    def function(self) -> Callable[..., None]:
        module, _, name = self.spec.function.partition(":")
        # Importing torch makes a million lasting objects, and the collector would walk them again and again.
        gc.disable()
        try:
            return getattr(importlib.import_module(module), name)
        finally:
            gc.freeze()
            gc.enable()

    @cached_property
    def key(self) -> str:
        for path in self.spec.inputs():
            if not path.exists():
                raise DataError(f"{path} does not exist.")
        lasting = {field: value for field, value in self.stored["spec"].items() if field not in self.spec.extensible}
        return value_digest([self.stored["code"], lasting, [content_digest(path) for path in self.spec.inputs()]])

    def input_times(self) -> dict[Path, tuple[int, int]]:
        """Of the user's files. Artifacts are guarded by DVC's locks."""
        roots = [path for path in self.spec.inputs() if not path.is_relative_to(layout.ARTIFACTS)]
        files = [file for path in roots for file in (path, *path.rglob("*")) if file.is_file()]
        return {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in files}


def _commit() -> str:
    def git(*arguments: str) -> str:
        return subprocess.run(["git", *arguments], capture_output=True, text=True, check=False).stdout.strip()

    commit = git("rev-parse", "--verify", "--quiet", "--short=12", "HEAD") or "uncommitted"
    return commit + "+changes" * bool(git("diff", "--name-only", "HEAD", "--", ":/src", str(layout.PARAMS)))


def compute(job: Job, scratch: Scratch) -> None:
    """Fill `scratch.out` in this process."""
    key = scratch.folder.name
    live: AbstractContextManager[None] = nullcontext()
    if isinstance(job.spec, specs.TrainSpec):
        from tstbt.pipeline.live import live_curve

        model = job.name.removeprefix("train-")
        is_system = re.fullmatch(r"bitext|.*-s\d+", model)
        live = live_curve(job.experiment, model, key, scratch.work, helper=not is_system)
    shutil.rmtree(scratch.out, ignore_errors=True)
    scratch.out.mkdir()
    with scratch.timed(), live:
        job.function(job.spec, specs.Workspace(scratch.out, scratch.work, key, layout.project_root()))
    write_json(scratch.folder / "hardware.json", {"cores": hardware.cores()})


def _run(job: Job) -> None:
    times = job.input_times()
    stage_folder = layout.scratch_root() / job.name
    scratch = Scratch(stage_folder / job.key)
    whole = value_digest(job.stored)
    with scratch.locked():
        if not scratch.record.exists() or read_json(scratch.record)["spec"] != whole:
            scratch.record.unlink(missing_ok=True)
            commit = _commit()
            if job.execution.executor == "slurm" and job.spec.heavy:
                from tstbt.pipeline.slurm import compute_on_slurm

                compute_on_slurm(job, scratch)
            else:
                compute(job, scratch)
            if (now := job.input_times()) != times:
                shutil.rmtree(scratch.folder)
                changed = ", ".join(str(path) for path in times if now.get(path) != times[path])
                raise RunError(f"{changed or 'An input'} changed while stage '{job.name}' was reading it. Run again.")
            record = {"key": job.key, "spec": whole, "commit": commit, "seconds": scratch.seconds}
            write_json(scratch.record, record | read_json(scratch.folder / "hardware.json"))
            shutil.rmtree(scratch.work)
        out = Path(job.stored["out"])
        shutil.rmtree(out, ignore_errors=True)
        link_tree(scratch.out, out)
        if not isinstance(job.spec, specs.ReportSpec):
            layout.RECORDS.mkdir(parents=True, exist_ok=True)
            link(scratch.record, layout.record_file(job.name))
    for other in scratches(stage_folder):
        if other != scratch and other.record.exists():
            other.remove_if_idle()


def run_stage(name: str) -> None:
    log = layout.LOGS / f"{name}.log"
    try:
        with progress.noise_to(log):
            try:
                job = Job.load(name)
                job.function(job.spec) if job.stored["out"] is None else _run(job)
                if content_digest(layout.PARAMS) != read_json(layout.RUN_OPTIONS)["params"]:
                    progress.say("params.yaml has changed. This run keeps the old settings; the next uses the new.")
            except Exception:
                traceback.print_exc()
                raise
    except TstbtError:
        raise
    except Exception as error:
        raise RunError(explain(error, name, log)) from error


def explain(error: BaseException, stage: str, log: Path) -> str:
    cause: BaseException | None = error
    while cause:
        if getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT) or "disk is full" in str(cause):
            return f"The disk is full. Free some space and run again: stage '{stage}' resumes where it stopped."
        cause = cause.__cause__ or cause.__context__
    return f"Stage '{stage}' failed with {type(error).__name__}: {error}\nThe details are in {log.resolve()}."
