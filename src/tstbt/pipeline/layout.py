"""Where things are. Artifacts are relative to an experiment's folder; stores and scratch belong to the project."""

import os
from pathlib import Path

from tstbt.errors import SettingsError

PARAMS = Path("params.yaml")
ARTIFACTS = Path("artifacts")
SPECS = ARTIFACTS / "specs"
# Read by workers, but no dependency of any stage.
RUN_OPTIONS = SPECS / "_options.json"
RECORDS = ARTIFACTS / "records"
LOGS = Path("logs")


def spec_file(stage: str) -> Path:
    return SPECS / f"{stage}.json"


def record_file(stage: str) -> Path:
    return RECORDS / f"{stage}.json"


def checkout_root(start: Path | None = None) -> Path:
    folder = (start or Path.cwd()).resolve()
    for candidate in (folder, *folder.parents):
        if (candidate / ".dvc").is_dir():
            return candidate
    raise SettingsError(f"{folder} is not inside a DVC project. `tstbt init DIR` starts one.")


def project_root() -> Path:
    """The user's own checkout, even when `dvc exp run --temp` works in a copy that it will delete."""
    root = checkout_root()
    for parent in root.parents:
        if parent.name == ".dvc" and parent.parent == Path(os.environ.get("DVC_ROOT", parent.parent)).resolve():
            return parent.parent
    return root


def scratch_root() -> Path:
    return (
        project_root()
        / ".tstbt"
        / "scratch"
        / ("+".join(Path.cwd().resolve().relative_to(checkout_root()).parts) or "_")
    )


def find_experiment(name: str | None) -> Path:
    """A folder, its params.yaml or dvc.yaml, or a name under `pipelines/`. By default, the current folder."""
    given = Path(name or ".")
    if given.is_file():
        given = given.parent
    if (given / PARAMS).is_file():
        return given.resolve()
    root = checkout_root()
    if name and (root / "pipelines" / name / PARAMS).is_file():
        return root / "pipelines" / name
    if name in (None, "demo") and (root / PARAMS).is_file():
        return root
    known = ", ".join(sorted(path.parent.name for path in root.glob(f"pipelines/*/{PARAMS}"))) or "none"
    raise SettingsError(f"'{name or '.'}' is no experiment: it has no params.yaml. Under pipelines/: {known}.")
