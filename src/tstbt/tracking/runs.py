"""Mirroring results as MLflow runs. Doing it again changes nothing."""

import json
import re
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mlflow.entities import Dataset, DatasetInput, InputTag, LoggedModelOutput, Metric, Param, RunTag

from tstbt.config.method import Curve
from tstbt.files import content_digest, value_digest
from tstbt.tracking.store import all_runs, connect, experiment_id

KEY, PUBLISHED, CURRENT = "tstbt.key", "tstbt.published", "current"
HELPERS, SWEEPS = "-helpers", "-sweeps"
_PARAM_LIMIT = 6000


@dataclass(frozen=True)
class RunView:
    """`key` names the work behind the run. Datasets and the model are (path, DVC hash)."""

    name: str
    key: str
    params: dict[str, Any] = field(default_factory=dict)
    metrics: dict[str, float] = field(default_factory=dict)
    curve: Curve = field(default_factory=list)
    tags: dict[str, str] = field(default_factory=dict)
    datasets: dict[str, str] = field(default_factory=dict)
    model: tuple[str, str] | None = None
    attachments: list[Path] = field(default_factory=list)
    status: str = "FINISHED"
    children: list["RunView"] = field(default_factory=list)


def _safe(name: str) -> str:
    return re.sub(r"[^\w .:/-]", "_", name, flags=re.ASCII)


def _params(values: dict[str, Any]) -> dict[str, str]:
    """MLflow cuts a long value, so it goes on under `key.part2` and so forth."""
    params = {}
    for key, value in values.items():
        text = "none" if value is None else str(value)
        for number, start in enumerate(range(0, max(1, len(text)), _PARAM_LIMIT), 1):
            params[_safe(key) + (f".part{number}" if start else "")] = text[start : start + _PARAM_LIMIT]
    return params


def _new_curve_points(client: Any, run: Any, curve: Curve) -> list[Metric]:
    now = int(time.time() * 1000)
    points = []
    for column in [key for key in curve[0] if key != "update"] if curve else []:
        name = f"train/{column.removeprefix('train_')}"
        logged = (
            {one.step for one in client.get_metric_history(run.info.run_id, name)} if name in run.data.metrics else ()
        )
        points += [Metric(name, one[column], now, int(one["update"])) for one in curve if one["update"] not in logged]
    return points


def _link_lineage(client: Any, run: Any, view: RunView) -> None:
    inputs = [
        DatasetInput(
            Dataset(Path(path).name, digest, "local", json.dumps({"uri": path})),
            [InputTag("mlflow.data.context", "evaluation" if Path(path).name == "tests" else "training")],
        )
        for path, digest in view.datasets.items()
    ]
    if inputs:
        client.log_inputs(run.info.run_id, inputs)
    if view.model and not client.get_run(run.info.run_id).outputs.model_outputs:
        tags = {"dvc.path": view.model[0], "dvc.hash": view.model[1], "mlflow.model.isExternal": "true"}
        name = re.sub(r"[^\w+-]", "_", view.name)
        model = client.create_logged_model(run.info.experiment_id, name, run.info.run_id, tags)
        client.finalize_logged_model(model.model_id, "READY")
        client.log_outputs(run.info.run_id, [LoggedModelOutput(model.model_id, 0)])


def _continues(run: Any, view: RunView, params: dict[str, str]) -> bool:
    """Params cannot change in MLflow, nor metrics vanish, so a changed or dropped setting makes a new run.

    A live run has none yet."""
    return run.data.tags.get(KEY) == view.key and run.data.params.items() <= params.items()


def _mirror_run(client: Any, experiment: str, known: list[Any], view: RunView, parent: str | None) -> None:
    params = _params(view.params)
    run = next((one for one in known if _continues(one, view, params)), None)
    if run:
        known.remove(run)
    else:
        run = client.create_run(experiment, tags={KEY: view.key}, run_name=view.name)
    run_id = run.info.run_id
    content = [view.name, params, view.metrics, view.curve, view.tags, view.datasets, view.model, view.status, parent]
    digest = value_digest([*content, [content_digest(path) for path in view.attachments]])
    if run.data.tags.get(PUBLISHED) != digest or run.data.tags.get(CURRENT) != "true":
        now = int(time.time() * 1000)
        changed = {_safe(k): v for k, v in view.metrics.items() if run.data.metrics.get(_safe(k)) != v}
        tags = (
            view.tags
            | {"mlflow.runName": view.name, CURRENT: "true"}
            | ({"mlflow.parentRunId": parent} if parent else {})
        )
        client.log_batch(
            run_id,
            [Metric(name, value, now, 0) for name, value in changed.items()]
            + _new_curve_points(client, run, view.curve),
            [Param(*item) for item in params.items()],
            [RunTag(*item) for item in tags.items()],
        )
        _link_lineage(client, run, view)
        for path in view.attachments:
            client.log_artifact(run_id, str(path))
        client.set_terminated(run_id, view.status)
        # Last, so that a run left half-written by a kill is written again.
        client.set_tag(run_id, PUBLISHED, digest)
    for child in view.children:
        _mirror_run(client, experiment, known, child, run_id)


def mirror(project: Path, experiments: dict[str, list[RunView]]) -> None:
    """Earlier runs stay, and lose the tag `current`."""
    with connect(project) as client:
        for name, views in experiments.items():
            if not views and not client.get_experiment_by_name(name):
                continue
            experiment = experiment_id(client, project, name)
            unclaimed = all_runs(client, experiment)
            # The run table lists the newest first, so this order shows the rows as the report does.
            for view in reversed(views):
                _mirror_run(client, experiment, unclaimed, view, None)
            for run in unclaimed:
                if run.data.tags.get(CURRENT) == "true":
                    client.set_tag(run.info.run_id, CURRENT, "false")


def show_progress(project: Path, experiment: str, model: str, key: str, curve: Curve, helper: bool) -> None:
    with connect(project) as client:
        found = experiment_id(client, project, experiment + HELPERS * helper)
        runs = all_runs(client, found, f"tags.`{KEY}` = '{key}'")
        run = runs[0] if runs else client.create_run(found, tags={KEY: key, CURRENT: "true"}, run_name=model)
        client.log_batch(run.info.run_id, _new_curve_points(client, run, curve))
