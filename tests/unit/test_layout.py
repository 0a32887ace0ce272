import ast
import contextlib
import shutil
from pathlib import Path

import pytest

from tstbt.config.reference import settings_page
from tstbt.pipeline.plan import Plan

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src" / "tstbt"
SUBJECTS = ["corpus", "nmt", "augment", "evaluation", "style", "reporting", "tracking", "sweep"]
LAYERS = {"config": 1, **dict.fromkeys(SUBJECTS, 2), "pipeline": 3, "api": 3, "cli": 4, "__main__": 4}
OWNERS = {"fairseq": "nmt", "mlflow": "tracking", "dvc": "pipeline", "optuna": "sweep"}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{prefix}{alias.name}".split(".") for alias in node.names)


@pytest.mark.parametrize("package", sorted({path.stem for path in SOURCE.iterdir() if path.name != "__pycache__"}))
def test_imports_point_one_way(package):
    for path in [*SOURCE.glob(f"{package}.py"), *SOURCE.glob(f"{package}/**/*.py")]:
        for top, *rest in imports(path):
            assert OWNERS.get(top, package) == package, path
            assert top != "tstbt" or LAYERS.get(rest[0], 0) <= LAYERS.get(package, 0), path


def test_the_settings_page_is_current():
    assert (ROOT / "docs" / "settings.md").read_text("utf-8") == settings_page() + "\n", (
        "run: tstbt settings > docs/settings.md"
    )


def test_the_demos_dvc_file_is_current(tmp_path):
    (tmp_path / ".dvc").mkdir()
    for name in ("params.yaml", "dvc.yaml"):
        shutil.copy(ROOT / name, tmp_path)
    with contextlib.chdir(tmp_path):
        assert not Plan.load(look_for_weights=False).write_dvc_file(), "run: tstbt plan"
