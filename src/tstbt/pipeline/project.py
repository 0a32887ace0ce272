"""`tstbt init`: a working project in any folder."""

import contextlib
import io
import os
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, CommentedMap

from tstbt.config.base import unknown_name
from tstbt.config.data import File
from tstbt.config.params import Params, validated
from tstbt.config.specs import SIDES
from tstbt.corpus.reading import format_of
from tstbt.corpus.streams import open_bytes
from tstbt.errors import RunError, SettingsError
from tstbt.files import write_text
from tstbt.gitignore import ignore_in_git
from tstbt.pipeline.layout import PARAMS
from tstbt.pipeline.plan import DVC_FILE, Plan

_PRESETS = files("tstbt") / "presets"
_OWN_DATA = "own-data"
_IGNORED = ["artifacts/", "logs/", ".tstbt/", "mlflow.db*", "mlruns/", "optuna.db*"]
_DVC_SETTINGS = {"core.analytics": "false", "core.check_update": "false", "cache.type": "reflink,hardlink,copy"}
# Of a bitext that must also supply dev and test sets.
_SHARES = {"bitext": [0.0, 0.98], "dev": [0.98, 0.99], "test": [0.99, 1.0]}


def presets() -> list[str]:
    return sorted({entry.name.removesuffix(".yaml") for entry in _PRESETS.iterdir()} - {_OWN_DATA})


def preset_text(name: str) -> str:
    if name not in presets():
        raise SettingsError(f"{unknown_name('preset', name, presets())}. There are: {', '.join(presets())}.")
    return (_PRESETS / f"{name}.yaml").read_text("utf-8")


def _named_after(folder: Path, text: str) -> str:
    name = re.sub(r"[^A-Za-z0-9_.]+", "-", folder.resolve().name).strip("-_.")[:80] or "experiment"
    return re.sub(r"^name: .*$", f'name: "{name}"', text, count=1, flags=re.MULTILINE)


def _has_tab(file: File) -> bool:
    with open_bytes(file) as (_, stream):
        return b"\t" in stream.read(1 << 20)


def own_data_text(
    folder: Path, languages: dict[str, str], given: dict[str, list[Path]], kind: str | None, member: str | None
) -> str:
    """params.yaml for the user's files."""
    if member and len(given["bitext"]) > 1:
        raise SettingsError("--member is for one archive with both sides. For two, write `member` in params.yaml.")

    def relative(path: Path) -> str:
        return os.path.relpath(path.absolute(), folder.resolve())

    def both_sides(paths: list[Path]) -> dict[str, Any]:
        inside = member if paths == given["bitext"] else None
        file = File(path=paths[0], member=inside)
        entry: dict[str, Any] = {
            "file": {"path": relative(paths[0]), "member": inside} if inside else relative(paths[0])
        }
        if format_of(file) == "text":
            if not kind and not _has_tab(file):
                raise SettingsError(
                    f"{file} holds one side only. Give the source file and then the target file, or --format."
                )
            entry["format"] = kind or "tsv"
        return entry

    def parallel(role: str) -> dict[str, Any]:
        paths = given[role] or given["bitext"]
        if len(paths) > 2:
            raise SettingsError(
                f"--{role} takes one file with both sides, or the source file and then the target file."
            )
        corpus = CommentedMap(both_sides(paths) if len(paths) == 1 else zip(SIDES, map(relative, paths), strict=True))
        is_carved = not (given["dev"] and given["test"]) if role == "bitext" else not given[role]
        if is_carved:
            corpus["share"] = _SHARES[role]
        corpus.fa.set_flow_style()
        return corpus

    yaml = YAML()
    yaml.width = 1000
    document = yaml.load(_named_after(folder, (_PRESETS / f"{_OWN_DATA}.yaml").read_text("utf-8")))
    document["languages"].update(languages)
    data = document["data"]
    data.update(bitext=parallel("bitext"), dev=parallel("dev"), tests={"test": parallel("test")})
    for role, key in (("mono_target", "bt"), ("mono_source", "tst")):
        if given[role]:
            data[role] = [relative(path) for path in given[role]]
        else:
            for name in [name for name, system in document["systems"].items() if key in system]:
                del document["systems"][name]
    text = io.StringIO()
    yaml.dump(document, text)
    return text.getvalue()


def _call(folder: Path, *command: str) -> None:
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        raise RunError(f"`{' '.join(command)}` failed in {folder}: {result.stderr.strip()}")


def _start_repository(folder: Path) -> None:
    from dvc.config import Config

    if not (folder / ".git").exists():
        _call(folder, "git", "init", "--quiet")
    if not (folder / ".dvc").exists():
        _call(folder, sys.executable, "-m", "dvc", "init", "--quiet")
    with Config(str(folder / ".dvc")).edit() as config:
        for key, value in _DVC_SETTINGS.items():
            section, option = key.split(".")
            config[section].setdefault(option, value)
    ignore_in_git(folder, _IGNORED)


def create(folder: Path, params_text: str) -> Plan:
    """A folder under a project's `pipelines/` joins that project; any other becomes one."""
    folder = folder.resolve()
    for name in (PARAMS, DVC_FILE):
        if (folder / name).exists():
            raise SettingsError(f"{folder / name} already exists, and is left as it is.")
    joins = folder.parent.name == "pipelines" and (folder.parents[1] / ".dvc").is_dir()
    params_text = _named_after(folder, params_text) if joins else params_text
    validated(Params, YAML(typ="safe", pure=True).load(params_text))
    folder.mkdir(parents=True, exist_ok=True)
    if not joins:
        _start_repository(folder)
    write_text(folder / PARAMS, params_text)
    with contextlib.chdir(folder):
        plan = Plan.load(look_for_weights=False)
        plan.write_dvc_file()
    return plan
