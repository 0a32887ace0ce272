import pytest
from projects import rows_of
from ruamel.yaml import YAML

pytestmark = pytest.mark.slow


def test_sweep_report_and_promote(project):
    # The current learning rate is tiny, so that another point wins and the last one is pruned.
    space = {"training.learning_rate": [1e-4, 8e-3, 1e-7]}
    sweep = {"systems": ["beam"], "space": space, "sampler": "grid", "objective": {"metric": "perplexity"}}
    systems = YAML(typ="safe").load(project.folder / "params.yaml")["systems"]
    project.edit(
        sweeps={"rate": sweep}, systems=systems | {"beam": {"bt": "beam", "training": {"learning_rate": 1e-4}}}
    )
    assert "tstbt sweep" in project.call("tstbt", "promote", succeeds=False)
    project.call("tstbt", "run", "--only", "score-bleu", "--only", "score-chrf")
    output = project.call("tstbt", "sweep", "-j", "1")
    assert "decode" not in output
    trials = rows_of(project.report / "sweeps" / "rate-beam" / "trials.csv")
    assert [row["state"] for row in trials] == ["complete", "complete", "pruned"]
    runs = {run.info.run_name: run for run in project.runs("trial-sweeps")}
    parent = runs.pop("rate-beam").info.run_id
    assert {name: run.data.tags["mlflow.parentRunId"] for name, run in runs.items()} == dict.fromkeys(
        ["trial 0", "trial 1", "trial 2 (pruned)"], parent
    )

    assert "training.learning_rate 0.008" in project.call("tstbt", "promote")
    assert {name for name in project.repro() if name.startswith(("train", "decode", "sweep"))} <= {"train-beam-s1"}
    spec = YAML(typ="safe").load(project.folder / "artifacts/specs/train-beam-s1.json")["spec"]
    assert spec["training"]["learning_rate"] == 0.008

    assert "they had 0 and 3 sweep trials" in (project.report / "report.md").read_text("utf-8")
