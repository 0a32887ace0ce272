"""The MLflow UI, and links that lead straight to the results."""

import json
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import psutil
import requests

from tstbt.errors import RunError
from tstbt.tracking.runs import CURRENT, HELPERS, SWEEPS
from tstbt.tracking.store import URI_VARIABLE, all_runs, connect, tracking_uri, without_password

_LOOPBACK = "127.0.0.1"
_START_SECONDS = 120
# Without this, a new browser lands on MLflow's view for generative AI.
_VIEW = {"workflowType": "machine_learning"}


def links(project: Path, name: str, address: str) -> dict[str, str]:
    found = {}
    with connect(project) as client:
        for title, suffix in (("Runs", ""), ("Helper models", HELPERS), ("Sweeps", SWEEPS)):
            if not (experiment := client.get_experiment_by_name(name + suffix)):
                continue
            number = experiment.experiment_id
            runs = all_runs(client, number, f"tags.{CURRENT} = 'true'")
            metrics = sorted(
                {key for run in runs for key in run.data.metrics if not key.startswith(("set/", "train/"))}
            )
            params = ["seed", "bt", "tst"] if not suffix else []
            columns = [*(f"metrics.`{key}`" for key in metrics), *(f"params.`{key}`" for key in params)]
            # The UI takes its columns only from a saved view, which is a tag of the experiment.
            view = {"selectedColumns": columns, "searchFilter": f"tags.{CURRENT} = 'true'"}
            client.set_experiment_tag(number, "mlflow.sharedViewState.tstbt", json.dumps(view))
            query = _VIEW | {"viewStateShareKey": "tstbt"}
            found[title] = f"{address}/#/experiments/{number}/runs?{urlencode(query)}"
            if not suffix and len(runs) > 1:
                compared = {"runs": json.dumps([run.info.run_id for run in runs]), "experiments": json.dumps([number])}
                found["Compare variants"] = f"{address}/#/compare-runs?{urlencode(compared | _VIEW)}"
    return found


def _wait_until_up(server: "subprocess.Popen[bytes]", address: str, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with requests.Session() as session:
        session.trust_env = False
        while server.poll() is None and time.monotonic() < deadline:
            with suppress(requests.RequestException):
                if session.get(f"{address}/health", timeout=2).ok:
                    return
            time.sleep(0.2)
    raise RunError(f"The MLflow server did not start. See {log}.")


@contextmanager
def serving(project: Path, port: int) -> Iterator[tuple[str, "subprocess.Popen[bytes] | None"]]:
    """The address of the UI, and its process unless a team server already provides it."""
    if os.environ.get(URI_VARIABLE, "").startswith(("http://", "https://")):
        yield without_password(os.environ[URI_VARIABLE]).rstrip("/"), None
        return
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind((_LOOPBACK, port))
        except OSError:
            raise RunError(
                f"Port {port} is taken. Choose another with --port, or any free one with --port 0."
            ) from None
        port = probe.getsockname()[1]
    with connect(project):
        log = project / "logs" / "mlflow.log"
        log.parent.mkdir(exist_ok=True)
    command = [sys.executable, "-m", "mlflow", "server", f"--host={_LOOPBACK}", f"--port={port}", "--workers=1"]
    variables = {"MLFLOW_BACKEND_STORE_URI": tracking_uri(project), "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with log.open("ab") as noise:
        server = subprocess.Popen(command, cwd=project, env=os.environ | variables, stdout=noise, stderr=noise)
    try:
        _wait_until_up(server, f"http://{_LOOPBACK}:{port}", log)
        yield f"http://{_LOOPBACK}:{port}", server
    finally:
        with suppress(psutil.NoSuchProcess):
            for process in (*psutil.Process(server.pid).children(recursive=True), server):
                with suppress(psutil.NoSuchProcess):
                    process.terminate()
        server.wait()
