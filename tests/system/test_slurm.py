import os
import subprocess

import pytest
import servers
from projects import Project
from ruamel.yaml import YAML

pytestmark = pytest.mark.slow


def test_a_run_through_slurm_survives_a_cancelled_job_and_gives_the_same_results(built, tmp_path, program, scores):
    settings = YAML(typ="safe").load(built.folder / "params.yaml")
    project = Project.make(
        tmp_path / "cluster", **settings, execution={"executor": "slurm", "minutes": 20, "array_tasks": 2}
    )
    with servers.slurm(program) as variables:
        options = {"cwd": project.folder, "env": os.environ | variables, "text": True}
        run = subprocess.Popen(["tstbt", "run", "-j", "4"], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
        query = ["squeue", "--noheader", "--name=trial:train-reverse", "--states=running", "--format=%i"]
        job = servers.eventually(lambda: run.poll() or project.call(*query, **variables).strip(), 300)
        assert run.poll() is None, run.communicate()[0]
        project.call("scancel", job, **variables)
        output, _ = run.communicate(timeout=900)
    assert run.returncode == 0, output
    assert f"Slurm job {job} of stage 'train-reverse' died" in output
    assert len(list(project.folder.glob("logs/slurm/decode-beam/*_1_0_log.out"))) == 1, "the shards ran as an array"
    assert project.hashes() == built.hashes()
    assert scores(project) == scores(built)
