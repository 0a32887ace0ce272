import json
import shutil
import socket
from pathlib import Path

import checkpoints
import pytest
from projects import PARAMS, Project, rows_of
from ruamel.yaml import YAML

import tstbt
from tstbt.corpus.held_out import HeldOut
from tstbt.files import read_json, stored_lines, write_lines

pytestmark = pytest.mark.slow


def systems(project):
    return YAML(typ="safe").load(project.folder / "params.yaml")["systems"]


def test_a_second_repro_rebuilds_nothing_and_adds_no_run(built):
    before = {run.info.run_id: run.info.end_time for run in built.runs()}
    assert built.repro() == set()
    assert {run.info.run_id: run.info.end_time for run in built.runs()} == before
    assert built.call("git", "status", "--porcelain") == ""
    assert "waiting" not in built.call("tstbt", "status")


def test_mlflow_holds_settings_curves_scores_and_lineage(built):
    runs = {run.info.run_name: run for run in built.runs()}
    assert set(runs) == set(systems(built))
    run, client = runs["beam+tst"], built.client()
    assert {
        "bt": "beam",
        "tst": "cascade",
        "seed": "1",
        "dropout": "0.1",
        "data": "generated",
    }.items() <= run.data.params.items()
    assert run.data.params["note"] + run.data.params["note.part2"] == "<b>" + "n" * 7000
    for row in rows_of(built.report / "scores.csv"):
        assert runs[row["system"]].data.metrics[f"{row['metric']}/{row['split']}"] == float(row["value"])
    assert [point.step for point in client.get_metric_history(run.info.run_id, "train/dev_perplexity")] == [10, 20, 30]
    whole, hashes = client.get_run(run.info.run_id), built.hashes()
    assert hashes["artifacts/synthetic/beam+tst"] in {one.dataset.digest for one in whole.inputs.dataset_inputs}
    model = client.get_logged_model(whole.outputs.model_outputs[0].model_id)
    assert model.tags["dvc.hash"] == hashes["artifacts/models/beam+tst-s1"]
    assert "report.html" in [one.path for one in client.list_artifacts(run.info.run_id)]
    assert {run.info.run_name for run in built.runs("trial-helpers")} == {"reverse", "tst"}


def test_every_table_names_the_commit_and_hashes_behind_it(project):
    project.edit(noise={"delete": 0.3})
    project.commit()
    project.repro()
    commit, hashes = project.call("git", "rev-parse", "--short=12", "HEAD").strip(), project.hashes()
    runs = {run["system"]: run for run in read_json(project.report / "provenance.json")["runs"]}
    assert [name for name, run in runs.items() if run["commit"] == commit] == ["noised"]
    assert runs["noised"]["model"] == hashes["artifacts/models/noised-s1"]
    wanted = [commit, *(hashes[f"artifacts/{path}"][:8] for path in ("corpora/tests", "scores/bleu", "scores/chrf"))]
    pages = [project.report / "report.md", project.report.parent / "README.md", *project.report.glob("tables/*.tex")]
    assert len(pages) > 5
    assert [(page.name, one) for page in pages for one in wanted if one not in page.read_text("utf-8")] == []


def test_dvc_shows_metrics_and_plots(built, tmp_path):
    shown = json.loads(built.call("dvc", "metrics", "show", "--json"))[""]["data"]["reports/trial/metrics.json"]["data"]
    assert set(shown["beam"]["bleu"]) == {"all", "original", "reverse"}
    built.call("dvc", "plots", "show", "--out", tmp_path)
    assert "dev_log_perplexity" in (tmp_path / "index.html").read_text("utf-8")


def test_a_change_reruns_only_what_it_affects(project, tmp_path):
    code = shutil.copytree(Path(tstbt.__file__).parent, tmp_path / "code" / "tstbt")
    for path in (project.folder / "params.yaml", code / "nmt" / "training.py"):
        path.write_text("# Only a comment.\n" + path.read_text("utf-8"), encoding="utf-8")
    assert project.repro(PYTHONPATH=str(code.parent)) == set()

    project.edit(noise={"delete": 0.3})
    assert "noise.delete: 0.1 → 0.3" in project.call("tstbt", "status")
    rerun = project.repro()
    assert {name for name in rerun if name.startswith(("train", "decode", "noise"))} == {
        "noise-beam",
        "train-noised-s1",
    }
    assert sorted(run.data.tags["current"] for run in project.runs() if run.info.run_name == "noised") == [
        "false",
        "true",
    ]

    project.edit(systems=systems(project) | {"tagged": {"bt": "tagged"}})
    assert "Run `dvc repro` again" in project.call("dvc", "repro", succeeds=False)
    assert project.repro() == {"train-tagged-s1", "translate-tagged-s1", "score-bleu", "score-chrf", "report"}


def test_a_colleague_pulls_the_same_tables_and_a_full_store(project, tmp_path):
    project.call("dvc", "remote", "add", "--default", "shared", tmp_path / "remote")
    project.call("dvc", "push")
    project.commit()
    project.call("git", "clone", "--quiet", ".", tmp_path / "clone")
    clone = Project(tmp_path / "clone")
    clone.call("dvc", "pull")
    assert clone.repro() <= {"report"}
    assert clone.call("git", "status", "--porcelain") == ""
    assert len(clone.runs()) == 4
    assert all("chrf/reverse" in run.data.metrics and "train/loss" in run.data.metrics for run in clone.runs())


def test_comet_and_bleurt_fill_their_gap_without_retraining(project, stand_ins, tmp_path):
    folders = {metric: tmp_path / metric for metric in ("comet", "bleurt")}
    project.edit(
        evaluation=PARAMS["evaluation"]
        | {"metrics": ["bleu", *folders], "models": {k: str(v) for k, v in folders.items()}}
    )
    project.call("tstbt", "run")
    assert "COMET: not computed" in (project.report / "report.md").read_text("utf-8")
    assert {row["metric"] for row in rows_of(project.report / "scores.csv")} == {"bleu"}

    shutil.copytree(stand_ins["old-comet"], folders["comet"])
    shutil.copytree(stand_ins["bleurt"], folders["bleurt"])
    assert project.repro() == {"score-comet", "score-bleurt", "report"}
    test = HeldOut.load(project.folder / "artifacts/corpora/tests/made-up")
    lines = stored_lines(project.folder / "artifacts/outputs/beam-s1/made-up.txt")
    triples = [(segment.source, line, segment.targets[0]) for segment, line in zip(test.segments, lines, strict=True)]
    (run,) = (run for run in project.runs() if run.info.run_name == "beam")
    for metric, folder in folders.items():
        expected = getattr(checkpoints, f"{metric}_predictor")(folder)(triples)
        assert run.data.metrics[f"{metric}/all"] / 100 == pytest.approx(sum(expected) / len(expected), abs=1e-5)
        found = [
            float(row[metric]) / 100 for row in rows_of(project.report / "segments.csv") if row["system"] == "beam"
        ]
        assert found == pytest.approx(expected, abs=1e-4)
    assert "| COMET All | COMET O | COMET R | BLEURT All |" in (project.report / "report.md").read_text("utf-8")


def test_existing_work_plugs_in(built, tmp_path):
    artifacts = built.folder / "artifacts"
    write_lines(tmp_path / "given.tsv", [f"made up {n}\terfunden {n}" for n in range(40)])
    project = Project.make(
        tmp_path / "other",
        data=PARAMS["data"] | {"vocabulary": 450, "mono_source": None},
        helpers={"reverse": {"existing": str(artifacts / "models/reverse")}},
        systems={
            "borrowed": {"bt": "beam", "tst": "cascade", "tst_model": str(artifacts / "models/tst")},
            "given": {"bt": "tagged", "back_translations": "../given.tsv"},
            "outside": {"outputs": {"made-up": str(artifacts / "corpora/tests/made-up/target.txt")}},
        },
    )
    project.call("tstbt", "run")
    assert {path.name for path in project.folder.glob("artifacts/records/train-*")} == {
        "train-borrowed-s1.json",
        "train-given-s1.json",
    }
    assert (
        read_json(project.folder / "artifacts/models/given-s1/training.json")["parts"]["back-translated"]["pairs"] == 40
    )
    assert read_json(project.report / "metrics.json")["outside"]["bleu"]["all"] == 100
    assert "models/tst" in (project.folder / "dvc.yaml").read_text("utf-8")


def test_a_dead_tracking_server_costs_no_result(project, scores):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        uri = f"http://someone:secret@127.0.0.1:{unused.getsockname()[1]}"
        before = scores(project)
        output = project.call("dvc", "repro", succeeds=False, MLFLOW_TRACKING_URI=uri, no_proxy="127.0.0.1")
    assert "No result is lost" in output
    assert "secret" not in output + (project.folder / "logs/publish.log").read_text("utf-8")
    assert project.repro() == set()
    assert (scores(project), len(project.runs())) == (before, 4)
