"""The publish stage: the result files as MLflow runs, and the index of reports."""

import csv
from pathlib import Path
from typing import Any

from tstbt.config.specs import PublishSpec, ReportSpec, SweepRef
from tstbt.files import content_digest, read_json
from tstbt.nmt.model_folder import CURVE, SUMMARY
from tstbt.pipeline import layout
from tstbt.pipeline.scratch import remove_finished
from tstbt.reporting.index import write_index
from tstbt.sweep.points import best_trial
from tstbt.tracking.runs import HELPERS, SWEEPS, RunView, mirror


def _trained(spec: ReportSpec, name: str, provenance: dict[str, Any]) -> dict[str, Any]:
    folder = spec.model_folders[name]
    summary = read_json(folder / SUMMARY)
    return {
        "curve": read_json(folder / CURVE),
        "metrics": {"train/best_dev_perplexity": summary["dev_perplexity"], "train/updates": summary["updates"]},
        "model": (folder.as_posix(), provenance["models"][name]["model"]),
        "effective_ratio": summary["effective_ratio"],
    }


def _system_runs(spec: ReportSpec, report: Path, provenance: dict[str, Any]) -> list[RunView]:
    headline = read_json(report / "overview.json")["headline"]
    with (report / "scores.csv").open(encoding="utf-8", newline="") as file:
        scores = list(csv.DictReader(file))
    runs = [(name, row, run) for name, row in spec.rows.items() for run in row.runs]
    views = []
    for (name, row, run), origin in zip(runs, provenance["runs"], strict=True):
        own = [
            one for one in scores if (one["system"], one["seed"]) == (name, "" if run.seed is None else str(run.seed))
        ]
        metrics = {f"{one['metric']}/{one['split']}": float(one["value"]) for one in own if one["test_set"] == headline}
        metrics |= {f"set/{one['test_set']}/{one['metric']}/{one['split']}": float(one["value"]) for one in own}
        trained = _trained(spec, run.model.name, provenance) if run.model else {}
        params = {
            "system": name,
            "bt": row.bt,
            "tst": row.tst,
            "ft": row.ft,
            "seed": run.seed,
            "dropout": row.settings.get("training.dropout"),
            "ratio": row.settings.get("mix.ratio") or ("all" if row.bt else None),
            "effective_ratio": trained.get("effective_ratio"),
            "data": "generated" if spec.generated else "real",
            "note": spec.note,
            "headline": headline,
            "tests": provenance["tests"],
            "outputs": origin["outputs"],
            **row.settings,
            **{f"signature/{one['test_set']}/{one['metric']}": one["signature"] for one in own},
        }
        views.append(
            RunView(
                name,
                origin["key"],
                params,
                metrics | trained.get("metrics", {}),
                trained.get("curve", []),
                {"commit": origin["commit"]},
                origin["data"] | {spec.tests.as_posix(): provenance["tests"]},
                trained.get("model"),
                [report / "report.html", report / "scores.csv"],
            )
        )
    return views


def _helper_runs(spec: ReportSpec, provenance: dict[str, Any]) -> list[RunView]:
    systems = {run.model.name for row in spec.rows.values() for run in row.runs if run.model}
    views = []
    for name, training in spec.models.items():
        if name not in systems:
            origin, trained = provenance["models"][name], _trained(spec, name, provenance)
            params = {"seed": training.seed} | {f"training.{key}": value for key, value in training.training}
            tags = {"commit": origin["commit"]}
            views.append(
                RunView(
                    name,
                    origin["key"],
                    params,
                    trained["metrics"],
                    trained["curve"],
                    tags,
                    origin["data"],
                    trained["model"],
                )
            )
    return views


def _numbers(value: Any, prefix: str = "") -> dict[str, float]:
    if isinstance(value, dict | list):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {name: number for key, item in items for name, number in _numbers(item, f"{prefix}/{key}").items()}
    return {prefix.lstrip("/"): float(value)} if isinstance(value, int | float) else {}


def _analysis_runs(spec: ReportSpec) -> list[RunView]:
    files = {f"ratings-{name}": folder / "ratings.json" for name, folder in spec.ratings.items()}
    files |= {"style-analysis": spec.style / "style.json"} if spec.style else {}
    return [
        RunView(name, content_digest(path), metrics=_numbers(read_json(path), "set"), attachments=[path])
        for name, path in files.items()
    ]


def _sweep_run(sweep: SweepRef, report: Path) -> RunView:
    study = read_json(sweep.folder / "study.json")
    children = [
        RunView(
            f"trial {trial['number']}" + f" ({trial['state']})" * (trial["state"] != "complete"),
            f"{study['name']}/{trial['number']}",
            trial["point"] | {"system": sweep.system},
            {"updates": trial["updates"]} | ({} if trial["value"] is None else {"objective": trial["value"]}),
            trial["curve"],
            {"state": trial["state"]},
            status={"complete": "FINISHED", "pruned": "KILLED"}.get(trial["state"], "FAILED"),
        )
        for trial in study["trials"]
    ]
    best = best_trial(study)
    return RunView(
        sweep.folder.name,
        study["name"],
        {"system": sweep.system, "objective": study["objective"], "study": study["name"]},
        {"objective": best["value"], "updates": sum(trial["updates"] for trial in study["trials"])},
        tags={f"best.{key}": str(value) for key, value in best["point"].items()},
        attachments=[report / "sweeps" / sweep.folder.name / "trials.csv"],
        children=children,
    )


def publish(spec: PublishSpec) -> None:
    experiment, project = spec.experiment, layout.project_root()
    remove_finished(layout.scratch_root())
    write_index(spec.report.parent, project / ".tstbt" / "index.lock")
    provenance = read_json(spec.report / "provenance.json")
    mirror(
        project,
        {
            experiment.name: _system_runs(experiment, spec.report, provenance),
            experiment.name + HELPERS: _helper_runs(experiment, provenance) + _analysis_runs(experiment),
            experiment.name + SWEEPS: [_sweep_run(sweep, spec.report) for sweep in experiment.sweeps],
        },
    )
    for sweep in experiment.sweeps:
        from tstbt.sweep.storage import restore

        restore(project, read_json(sweep.folder / "study.json"))
