import shutil
from collections.abc import Callable
from pathlib import Path

import pytest
from projects import Project

SYSTEMS = {
    "bitext": {},
    "beam": {"bt": "beam"},
    "beam+tst": {"bt": "beam", "tst": "cascade"},
    "noised": {"bt": "noised"},
}


@pytest.fixture(scope="session")
def built(tmp_path_factory: pytest.TempPathFactory) -> Project:
    """A finished experiment in a folder with an awkward name. Tests that change anything take `project`."""
    project = Project.make(
        tmp_path_factory.mktemp("built") / "it's $(a) project", systems=SYSTEMS, note="<b>" + "n" * 7000
    )
    project.repro()
    project.commit()
    return project


@pytest.fixture
def project(built: Project, tmp_path: Path) -> Project:
    copy = shutil.copytree(built.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("mlflow.db", "mlruns"))
    return Project(copy)


@pytest.fixture
def scores() -> Callable[[Project], bytes]:
    return lambda project: (project.report / "scores.csv").read_bytes()
