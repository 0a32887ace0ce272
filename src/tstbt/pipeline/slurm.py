"""Stages as Slurm jobs, through submitit. The worker on the login node holds the scratch and waits."""

import subprocess
import time
import traceback
from pathlib import Path
from typing import Any

import submitit

from tstbt import hardware, progress
from tstbt.config import specs
from tstbt.errors import RunError, TstbtError
from tstbt.files import read_json, write_json
from tstbt.pipeline import layout
from tstbt.pipeline.scratch import Scratch
from tstbt.pipeline.worker import Job, compute, explain

_POLL_SECONDS = 2
# A shared file system may show a job's last file a little after Slurm says that the job is over.
_GRACE_POLLS = 3


class Task(submitit.helpers.Checkpointable):
    """Submitit requeues it on pre-emption or at the time limit, and it resumes from the scratch."""

    def __init__(self, job: Job, scratch: Scratch, share: tuple[int, int] | None) -> None:
        self.job, self.scratch, self.share = job, scratch, share

    @property
    def outcome(self) -> Path:
        return self.scratch.work / f"outcome-{self.share[0] if self.share else 'whole'}.json"

    def __call__(self) -> None:
        failure = None
        try:
            self.job.require_same_code()
            if self.share and isinstance(self.job.spec, specs.SynthesiseSpec):
                from tstbt.augment.synthesis import decode_shards

                decode_shards(self.job.spec, self.scratch.work, *self.share)
            else:
                compute(self.job, self.scratch)
        except submitit.core.utils.UncompletedJobError:
            raise
        except Exception as error:
            traceback.print_exc()
            failure = str(error) if isinstance(error, TstbtError) else explain(error, self.job.name, _logs(self.job))
        write_json(self.outcome, failure)


def _logs(job: Job) -> Path:
    return layout.LOGS / "slurm" / job.name


def _executor(job: Job) -> Any:
    execution = job.execution
    gpus = (
        execution.training_gpus if isinstance(job.spec, specs.TrainSpec | specs.SweepSpec) else execution.decoding_gpus
    )
    executor = submitit.SlurmExecutor(_logs(job).resolve(), max_num_timeout=1000)
    options = {
        "job_name": f"{job.experiment}:{job.name}",
        "time": execution.minutes,
        "cpus_per_task": execution.cores,
        "partition": execution.partition,
        "account": execution.account,
        "mem": execution.memory_gb and f"{execution.memory_gb}G",
        "gres": f"gpu:{gpus}" if gpus and job.spec.uses_gpu else None,
        "additional_parameters": execution.sbatch,
        "setup": [f"export {hardware.CORES_VARIABLE}={execution.cores}"],
    }
    executor.update_parameters(**{key: value for key, value in options.items() if value})
    return executor


def _queued() -> set[str] | None:
    """squeue, because sacct needs accounting, which not every cluster has. None if Slurm does not answer."""
    listing = subprocess.run(["squeue", "--me", "--noheader", "--array", "--format=%i"], capture_output=True, text=True)
    return None if listing.returncode else set(listing.stdout.split())


def _submit(job: Job, tasks: list[Task]) -> list[str]:
    try:
        executor = _executor(job)
        with executor.batch():
            submitted = [executor.submit(task) for task in tasks]
    except (RuntimeError, OSError, submitit.core.utils.FailedJobError) as error:
        raise RunError(f"Slurm did not take stage '{job.name}': {error}") from None
    return [one.job_id for one in submitted]


def _run_tasks(job: Job, scratch: Scratch, tasks: list[Task]) -> None:
    # The ids are kept so that a new run adopts the jobs of one that was killed, and submits no second set.
    ledger = scratch.work / "slurm-jobs.json"
    ids: dict[str, str] = read_json(ledger) if ledger.exists() else {}
    absences, deaths = 0, 0
    try:
        while waiting := [task for task in tasks if not task.outcome.exists()]:
            queued = _queued()
            gone = [task for task in waiting if queued is not None and ids.get(task.outcome.name) not in queued]
            died = [ids[task.outcome.name] for task in gone if task.outcome.name in ids]
            absences = absences + 1 if died else 0
            if gone and (not died or absences > _GRACE_POLLS):
                if died:
                    deaths += 1
                    message = f"Slurm job {', '.join(died)} of stage '{job.name}' died; see {_logs(job)}."
                    if deaths > job.execution.resubmissions:
                        raise RunError(message)
                    progress.say(f"{message} Submitting it again, to resume.")
                ids |= dict(zip((task.outcome.name for task in gone), _submit(job, gone), strict=True))
                write_json(ledger, ids)
                absences = 0
            time.sleep(_POLL_SECONDS)
    except BaseException:
        if ids:
            subprocess.run(["scancel", *ids.values()], capture_output=True)
        ledger.unlink(missing_ok=True)
        raise
    if failed := [task for task in tasks if read_json(task.outcome)]:
        message = read_json(failed[0].outcome)
        for path in (ledger, *(task.outcome for task in failed)):
            path.unlink(missing_ok=True)
        raise RunError(message)


def compute_on_slurm(job: Job, scratch: Scratch) -> None:
    if isinstance(job.spec, specs.SynthesiseSpec):
        from tstbt.augment.synthesis import shard_count

        width = min(job.execution.array_tasks, shard_count(job.spec))
        if width > 1:
            with scratch.timed():
                _run_tasks(job, scratch, [Task(job, scratch, (number, width)) for number in range(width)])
    _run_tasks(job, scratch, [Task(job, scratch, None)])
