"""The MLflow store: the project's own SQLite file, or the server in MLFLOW_TRACKING_URI."""

import logging
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from tstbt.errors import RunError

URI_VARIABLE = "MLFLOW_TRACKING_URI"
DATABASE = "mlflow.db"
# With MLflow's defaults, one call to a dead server blocks for four minutes.
os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "1")
os.environ.setdefault("MLFLOW_HTTP_REQUEST_TIMEOUT", "20")


def tracking_uri(project: Path) -> str:
    return os.environ.get(URI_VARIABLE) or f"sqlite:///{project / DATABASE}"


def without_password(text: str) -> str:
    return re.sub(r"://[^/\s]*@", "://", text)


def _create_database(project: Path) -> None:
    """Built aside and then moved, because a half-migrated database is unusable."""
    partial = project / ".tstbt" / DATABASE
    for leftover in partial.parent.glob(f"{DATABASE}*"):
        leftover.unlink()
    code = "import sys, mlflow; mlflow.MlflowClient(sys.argv[1]).search_experiments()"
    subprocess.run([sys.executable, "-c", code, f"sqlite:///{partial}"], cwd=project, check=True, capture_output=True)
    partial.replace(project / DATABASE)


@contextmanager
def connect(project: Path) -> Iterator[Any]:
    """A client, for one process of this project at a time."""
    from mlflow import MlflowClient
    from mlflow.exceptions import MlflowException

    logging.getLogger("mlflow").setLevel(logging.WARNING)
    uri = tracking_uri(project)
    with FileLock(project / ".tstbt" / "mlflow.lock"):
        if not os.environ.get(URI_VARIABLE) and not (project / DATABASE).exists():
            _create_database(project)
        try:
            yield MlflowClient(uri)
        except MlflowException as error:
            raise RunError(
                without_password(f"MLflow at {uri} failed: {error.message[:300]}\n")
                + "No result is lost: reports/ has them all, and the next `dvc repro` publishes them."
            ) from None


def experiment_id(client: Any, project: Path, name: str) -> str:
    if experiment := client.get_experiment_by_name(name):
        if experiment.lifecycle_stage == "deleted":
            client.restore_experiment(experiment.experiment_id)
        return experiment.experiment_id
    location = None if os.environ.get(URI_VARIABLE) else (project / "mlruns" / name).as_uri()
    return client.create_experiment(name, location, {"mlflow.experimentKind": "custom_model_development"})


def all_runs(client: Any, experiment: str, filter_string: str = "") -> list[Any]:
    runs, token = [], None
    while True:
        page = client.search_runs([experiment], filter_string, max_results=1000, page_token=token)
        runs += page
        if not (token := page.token):
            return runs
