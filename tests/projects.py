"""Small real projects, driven through the commands that users type."""

import csv
import io
import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from tstbt.pipeline.project import create

PARAMS: dict[str, Any] = {
    "name": "trial",
    "languages": {"source": "en", "target": "de"},
    "systems": {"bitext": {}, "beam": {"bt": "beam"}, "beam+tst": {"bt": "beam", "tst": "cascade"}},
    "data": {
        "vocabulary": 600,
        "bitext": {"generated": {"part": "bitext", "size": 300}},
        "dev": {"generated": {"part": "dev", "size": 20}},
        "tests": {"made-up": {"generated": {"part": "test", "size": 30}}},
        "mono_target": {"generated": {"part": "target", "size": 150}},
        "mono_source": {"generated": {"part": "source", "size": 150}},
    },
    "training": {"architecture": "tiny", "layers": 1, "batch_tokens": 384, "warmup": 10, "max_updates": 30}
    | {"validate_every": 10},
    "decoding": {"beam": 2, "rewrite_beam": 2, "test_beam": 2, "shard_lines": 50},
    "evaluation": {"metrics": ["bleu", "chrf"], "statistics": {"resamples": 100, "shuffles": 200}},
}


def as_yaml(value: Any) -> str:
    text = io.StringIO()
    YAML().dump(value, text)
    return text.getvalue()


def params_text(**changes: Any) -> str:
    return as_yaml({key: value for key, value in (PARAMS | changes).items() if value is not None})


def rows_of(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


@dataclass(frozen=True)
class Project:
    folder: Path

    @classmethod
    def make(cls, folder: Path, **changes: Any) -> "Project":
        create(folder, params_text(**changes))
        return cls(folder)

    def call(self, *command: Any, succeeds: bool = True, **variables: str) -> str:
        """Standard output and error together."""
        result = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env=os.environ | {"HF_HUB_OFFLINE": "1"} | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (result.returncode == 0) == succeeds, result.stdout[-4000:]
        return result.stdout

    def repro(self, **variables: str) -> set[str]:
        """The stages that ran, less the two that always do."""
        return set(re.findall(r"Running stage '(.*)'", self.call("dvc", "repro", **variables))) - {"plan", "publish"}

    def edit(self, **changes: Any) -> None:
        path = self.folder / "params.yaml"
        path.write_text(as_yaml(YAML(typ="safe").load(path) | changes), encoding="utf-8")

    def commit(self) -> None:
        self.call("git", "add", "--all")
        self.call("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "results")

    def hashes(self) -> dict[str, str]:
        """Of every dataset, model and score. Times and commits are not expected to repeat."""
        outs = [
            out
            for stage in YAML(typ="safe").load(self.folder / "dvc.lock")["stages"].values()
            for out in stage.get("outs", [])
        ]
        return {
            out["path"]: out["md5"] for out in outs if not re.match("reports|artifacts/(records|specs)", out["path"])
        }

    @property
    def report(self) -> Path:
        return self.folder / "reports" / YAML(typ="safe").load(self.folder / "params.yaml")["name"]

    def client(self) -> Any:
        from mlflow import MlflowClient

        return MlflowClient(f"sqlite:///{self.folder / 'mlflow.db'}")

    def runs(self, experiment: str = "trial") -> list[Any]:
        client = self.client()
        return client.search_runs([client.get_experiment_by_name(experiment).experiment_id])
