"""The examples in the docs, run in a small finished project."""

import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from projects import PARAMS, Project, as_yaml
from ruamel.yaml import YAML

from tstbt.config.params import Params
from tstbt.files import stored_lines, write_lines

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]


def examples(language):
    pages = sorted((ROOT / "docs").glob("*.md"))
    return [
        text for page in pages for text in re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    ]


def test_the_settings_in_the_docs_are_valid():
    for text in examples("yaml"):
        assert Params.model_validate(PARAMS | YAML(typ="safe").load(text)), text


def test_the_commands_in_the_docs_work(project):
    folder, artifacts = project.folder, project.folder / "artifacts"
    for side, code in (("source", "en"), ("target", "de")):
        for name, corpus in (("train", "bitext"), ("news", f"mono-{side}"), ("test", "tests/made-up")):
            shutil.copyfile(artifacts / "corpora" / corpus / f"{side}.txt", folder / f"{name}.{code}")
    for name, run in (("bitext", "bitext"), ("beam", "beam-s1"), ("beam+tst", "beam+tst-s1")):
        shutil.copyfile(artifacts / "outputs" / run / "made-up.txt", folder / f"{name}.de")
    write_lines(folder / "test.origlang", ["en", "de"] * 15)
    for text in examples("sh"):
        project.call("sh", "-ec", text)
    for text in examples("python"):
        assert "Der Mann" in project.call(sys.executable, "-c", text)
    assert [line.split("\t")[1] for line in stored_lines(folder / "pairs.tsv")] == list(
        stored_lines(folder / "test.de")
    )


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_runs_outside_the_checkout(tmp_path, origin):
    """The new environment borrows this one's dependencies, and the demo is cut to one system and a few updates."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    python, pip = tmp_path / "env" / "bin" / "python", [sys.executable, "-m", "pip", "--quiet"]
    wanted = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT], check=True)
        (wanted,) = tmp_path.glob("*.whl")
    subprocess.run([*pip, "--python", python, "install", "--no-deps", wanted], check=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    write_lines(packages / "borrowed.pth", [sysconfig.get_path("purelib")])
    variables = {"PATH": f"{python.parent}:{Path(sys.executable).parent}:/usr/bin:/bin", "PYTHONPATH": ""}
    assert str(packages) in Project(tmp_path).call(python, "-c", "import tstbt; print(tstbt.__file__)", **variables)

    Project(tmp_path).call(python.with_name("tstbt"), "init", "new", **variables)
    project = Project(tmp_path / "new")
    demo = YAML(typ="safe").load(project.folder / "params.yaml")
    assert len(demo["systems"]) == 14
    brief = {"systems": {"bitext": {}}, "training": PARAMS["training"], "style": None, "sweeps": {}}
    (project.folder / "params.yaml").write_text(as_yaml(demo | brief), encoding="utf-8")
    project.call(python.with_name("tstbt"), "plan", **variables)
    assert "report" in project.repro(**variables)
    assert "Generated text" in (project.report / "report.html").read_text("utf-8")
