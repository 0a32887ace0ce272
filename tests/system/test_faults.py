import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
import time

import psutil
import pytest
import servers
from projects import Project
from ruamel.yaml import YAML

from tstbt.files import read_json

pytestmark = pytest.mark.slow
SCRATCH = ".tstbt/scratch/_"
# Each stage is killed when these files appear, in turn, plus a seeded delay of up to the given seconds.
MOMENTS = [
    ("clean-bitext", [("*/work", 0.05), ("*/work/source.txt", 0), ("*/out/source.txt", 0)]),
    ("train-bitext", [("*/out", 2), ("*/work/.last.pt.partial", 0), ("*/work/curve.json", 0.1)]),
    ("train-bitext", [("*/work/previous.pt", 0), ("*/out/checkpoint.pt", 0)]),
    ("decode-beam", [("*/work/shard-*.txt", 0), ("*/work/shard-000001.json", 0), ("*/out/source.txt", 0)]),
    ("train-beam-s1", [("*/work/.last.pt.partial", 0), ("*/work/curve.json", 0.2)]),
    ("translate-beam-s1", [("*/out", 0.1)]),
    ("score-chrf", [("*/out", 0.1), ("*/out/made-up.npy", 0)]),
    ("report", [("*/out", 0.8), ("*/out/tables/main.tex", 0.1)]),
]


_started = []


def start(project, *command, **variables):
    process = subprocess.Popen(
        command,
        cwd=project.folder,
        env=os.environ | variables,
        start_new_session=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        # A test run in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    _started.append(process)
    return process


@pytest.fixture(autouse=True)
def _end_what_a_failed_test_left_running():
    yield
    while _started:
        if (process := _started.pop()).poll() is None:
            os.killpg(process.pid, signal.SIGKILL)


def wait_for(process, folder, pattern):
    """False if the process ended first."""
    while process.poll() is None:
        with contextlib.suppress(OSError):
            if any(folder.glob(pattern)):
                return True
        time.sleep(0.0005)
    return False


def kill_at(project, stage, pattern, delay, *options):
    process = start(project, "dvc", "repro", *options, stage)
    if wait_for(process, project.folder, pattern):
        time.sleep(delay)
        os.killpg(process.pid, signal.SIGKILL)
    output, _ = process.communicate()
    assert process.returncode in (0, -signal.SIGKILL), output
    return process.returncode != 0, output


def kill_in_scratch(project, stage, pattern, delay):
    """A moment can pass between two looks. The stage is then done, so it is made to start over."""
    pattern = f"{SCRATCH}/{stage}/{pattern}"
    killed, output = kill_at(project, stage, pattern, delay)
    for _ in range(3):
        if not killed:
            shutil.rmtree(project.folder / SCRATCH / stage, ignore_errors=True)
            killed, output = kill_at(project, stage, pattern, 0, "--force", "--single-item")
    return killed, output


def test_a_run_killed_again_and_again_ends_as_an_undisturbed_one(built, tmp_path, scores):
    settings = YAML(typ="safe").load(built.folder / "params.yaml")
    project, rng = Project.make(tmp_path / "killed", **settings), random.Random(7)
    kills, said = 0, ""
    for stage, moments in MOMENTS:
        for pattern, reach in moments:
            killed, output = kill_in_scratch(project, stage, pattern, rng.uniform(0, reach))
            kills, said = kills + killed, said + output
    for pattern, reach in (
        (".tstbt/mlflow.db", 0.2),
        ("mlflow.db", 1),
        ("mlruns/trial/*/artifacts", 0),
        ("mlruns/*/*/*/*.csv", 0),
    ):
        kills += kill_at(project, "publish", pattern, rng.uniform(0, reach))[0]
    project.repro()
    assert kills >= 20
    assert "Resuming from update" in said
    assert project.hashes() == built.hashes()
    assert scores(project) == scores(built)
    assert [run.info.status for run in project.runs()] == ["FINISHED"] * 4
    steps = project.client().get_metric_history(project.runs()[-1].info.run_id, "train/loss")
    assert [point.step for point in steps] == [10, 20, 30]


def retrain_noised(project, **training):
    settings = YAML(typ="safe").load(project.folder / "params.yaml")
    project.edit(systems=settings["systems"] | {"noised": {"bt": "noised", "training": {"patience": 999} | training}})


@pytest.mark.parametrize("command", [("dvc", "repro"), ("tstbt", "run", "-j", "2")])
def test_a_second_run_is_turned_away_and_ctrl_c_leaves_no_worker(project, command):
    retrain_noised(project, max_updates=99_999)
    first = start(project, *command)
    assert wait_for(first, project.folder, f"{SCRATCH}/train-noised-s1/*/work/curve.json")
    second = project.call(*command, succeeds=False)
    assert "Another `tstbt run`" in second or "is busy" in second
    assert "running  update" in project.call("tstbt", "status")
    family = psutil.Process(first.pid).children(recursive=True)
    (worker,) = [one for one in family if one.cmdline()[-2:] == ["stage", "train-noised-s1"]]
    os.killpg(first.pid, signal.SIGINT)
    # `tstbt run` passes the signal on, so a second one may come at any moment of the worker's clean-up.
    with contextlib.suppress(psutil.NoSuchProcess):
        for _ in range(100):
            time.sleep(0.02)
            worker.send_signal(signal.SIGINT)
    assert "Traceback" not in first.communicate(timeout=60)[0]
    assert not [one for one in psutil.wait_procs(family, timeout=5)[1] if one.status() != psutil.STATUS_ZOMBIE]
    assert "interrupted at update" in project.call("tstbt", "status")


def test_ctrl_c_cancels_the_slurm_jobs(project, program):
    retrain_noised(project, max_updates=99_999)
    project.edit(execution={"executor": "slurm", "minutes": 20})
    with servers.slurm(program) as variables:
        run = start(project, "tstbt", "run", **variables)
        assert wait_for(run, project.folder, f"{SCRATCH}/train-noised-s1/*/work/curve.json")
        assert project.call("squeue", "--noheader", **variables).strip()
        os.killpg(run.pid, signal.SIGINT)
        assert "Traceback" not in run.communicate(timeout=60)[0]
        assert servers.eventually(lambda: not project.call("squeue", "--noheader", **variables).strip(), 90)


def test_editing_params_during_a_run_leaves_the_lock_true(project):
    retrain_noised(project, max_updates=20)
    running = start(project, "dvc", "repro", "train-noised-s1")
    assert wait_for(running, project.folder, f"{SCRATCH}/train-noised-s1/*/out")
    retrain_noised(project, max_updates=10)
    assert "params.yaml has changed" in running.communicate()[0]
    summary = project.folder / "artifacts/models/noised-s1/training.json"
    assert read_json(summary)["updates"] == 20
    project.call("dvc", "repro", "train-noised-s1")
    assert read_json(summary)["updates"] == 10


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_named_and_the_stage_resumes(built, project):
    retrain_noised(project, max_updates=100)
    assert kill_at(project, "train-noised-s1", f"{SCRATCH}/train-noised-s1/*/work/curve.json", 0)[0]
    (work,) = project.folder.glob(f"{SCRATCH}/train-noised-s1/*/work")
    (work / ".last.pt.partial").unlink(missing_ok=True)
    (work / ".last.pt.partial").symlink_to("/dev/full")
    assert "The disk is full" in project.call("dvc", "repro", "train-noised-s1", succeeds=False)
    assert project.hashes() == built.hashes()
    assert "Resuming from update" in project.call("dvc", "repro", "train-noised-s1")
